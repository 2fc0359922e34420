/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/symbols/package.h"

#include <dirent.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#include "libutil/file.h"
#include "libutil/text.h"

#define DPKG_LISTS "/var/lib/dpkg/info"
#define LIST_SUFFIX ".list"
/* So many first letters of a file's name are mostly in its package's. */
#define HINT_LENGTH 5

/* Since /usr was merged, a package may list its files with or without it. */
static const char *without_usr(const char *path)
{
	return op_skip_prefix(path, "/usr/") ? path + strlen("/usr") : path;
}

static bool may_be_packaged(const char *path)
{
	static const char *const tops[] = { "/bin/", "/sbin/",	"/lib",
					    "/opt/", "/share/", "/games/" };

	for (size_t i = 0; i < OP_COUNT(tops); i++)
		if (op_skip_prefix(without_usr(path), tops[i]))
			return true;
	return false;
}

static bool is_likely(const char *list, const char *path)
{
	const char *name = op_base_name(path);
	size_t length = OP_MIN(strcspn(name, ".-"), HINT_LENGTH);

	return memmem(list, strlen(list), name, length);
}

static bool lists(const char *text, const char *path)
{
	const char *tail = without_usr(path);
	size_t length = strlen(tail);

	for (const char *at = text; (at = strstr(at, tail)); at++) {
		const char *line = at;

		while (line > text && line[-1] != '\n')
			line--;
		if (at[length] == '\n' && without_usr(line) == at)
			return true;
	}
	return false;
}

/* Its text, to be freed; or NULL. */
static char *read_list(DIR *directory, const char *list)
{
	OP_AUTO(close) int fd = op_open_regular(dirfd(directory), list);
	struct stat status;
	if (fd < 0 || fstat(fd, &status) < 0)
		return NULL;

	char *text = malloc(status.st_size + 1);
	ssize_t got = text ? read(fd, text, status.st_size) : 0;
	if (text)
		text[OP_MAX(got, 0)] = '\0';
	return text;
}

static void search_list(DIR *directory, const char *list, bool likely,
			struct pp_owned_file *files, size_t count)
{
	OP_AUTO(free) char *text = NULL;

	for (struct pp_owned_file *at = files; at < files + count; at++) {
		if (at->package || !may_be_packaged(at->path) ||
		    is_likely(list, at->path) != likely)
			continue;
		text = text ?: read_list(directory, list);
		if (text && lists(text, at->path))
			at->package = strndup(
				list, strlen(list) - strlen(LIST_SUFFIX));
	}
}

void pp_packages_find(const char *root, struct pp_owned_file *files,
		      size_t count)
{
	OP_AUTO(free) char *path = op_format("%s" DPKG_LISTS, root);
	OP_AUTO(closedir) DIR *directory = path ? opendir(path) : NULL;
	if (!directory)
		return;

	/* There are thousands of lists, so the likely ones come first. */
	for (int pass = 0; pass < 2; pass++) {
		for (struct dirent *entry; (entry = readdir(directory));)
			if (op_has_suffix(entry->d_name, LIST_SUFFIX))
				search_list(directory, entry->d_name, pass == 0,
					    files, count);
		rewinddir(directory);
	}
}

/* Debian makes a NAME-dbgsym of each package, but for the C library's and
 * Python's. */
static char *debian_remedy(const char *package)
{
	int length = (int)strcspn(package, ":");
	const char *python = op_skip_prefix(
		op_skip_prefix(package, "lib") ?: package, "python3.");

	if (op_skip_prefix(package, "libc6:"))
		return op_format("install the package libc6-dbg");
	if (python)
		return op_format("install the package python3.%.*s-dbg",
				 (int)strspn(python, "0123456789"), python);
	return op_format(
		"install the package %.*s-dbgsym, from the distribution's debug archive",
		length, package);
}

static bool exists_below(const char *root, const char *path)
{
	OP_AUTO(free) char *whole = op_format("%s%s", root, path);

	return whole && access(whole, F_OK) == 0;
}

char *pp_package_remedy(const char *root, const struct pp_owned_file *file)
{
	if (file->package)
		return debian_remedy(file->package);
	if (!may_be_packaged(file->path) || exists_below(root, DPKG_LISTS) ||
	    !(exists_below(root, "/var/lib/rpm") ||
	      exists_below(root, "/usr/lib/sysimage/rpm")))
		return NULL;

	OP_AUTO(free) char *word = op_shell_quote(file->path);
	return word ? op_format(
			      "install the -debuginfo package of what rpm -qf %s names",
			      word) :
		      NULL;
}
