/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/symbols/package.h"

#include <dirent.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#include "libutil/file.h"
#include "libutil/text.h"
#include "libutil/vec.h"

#define DPKG_LISTS "/var/lib/dpkg/info"
#define LIST_SUFFIX ".list"
/* So many first letters of a file's name are mostly in its package's. */
#define HINT_LENGTH 5
#define SHORT_LIST_BYTES (32 << 10)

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

struct search {
	DIR *directory;
	struct pp_owned_file *files;
	size_t count;
	struct op_strings long_lists; /* put off until last */
};

enum pass {
	LIKELY,
	SHORT,
	LONG
};

/* Its text, to be freed; or NULL. */
static char *read_list(struct search *search, const char *list, enum pass pass)
{
	OP_AUTO(close) int fd = op_open_regular(dirfd(search->directory), list);
	struct stat status;
	if (fd < 0 || fstat(fd, &status) < 0)
		return NULL;
	if (pass == SHORT && status.st_size > SHORT_LIST_BYTES &&
	    op_strings_add(&search->long_lists, list))
		return NULL;

	char *text = malloc(status.st_size + 1);
	ssize_t got = text ? read(fd, text, status.st_size) : 0;
	if (text)
		text[OP_MAX(got, 0)] = '\0';
	return text;
}

static void search_list(struct search *search, const char *list, enum pass pass)
{
	OP_AUTO(free) char *text = NULL;

	for (size_t i = 0; i < search->count; i++) {
		struct pp_owned_file *at = &search->files[i];

		if (at->package || !may_be_packaged(at->path) ||
		    is_likely(list, at->path) != (pass == LIKELY))
			continue;
		text = text ?: read_list(search, list, pass);
		if (!text)
			return;
		if (lists(text, at->path))
			at->package = strndup(
				list, strlen(list) - strlen(LIST_SUFFIX));
	}
}

static bool is_done(const struct search *search)
{
	for (size_t i = 0; i < search->count; i++)
		if (!search->files[i].package &&
		    may_be_packaged(search->files[i].path))
			return false;
	return true;
}

void pp_packages_find(const char *root, struct pp_owned_file *files,
		      size_t count)
{
	OP_AUTO(free) char *path = op_format("%s" DPKG_LISTS, root);
	OP_AUTO(closedir) DIR *directory = path ? opendir(path) : NULL;
	if (!directory)
		return;

	struct search search = { .directory = directory,
				 .files = files,
				 .count = count };
	OP_AUTO(op_strings_release) struct op_strings all = { 0 };
	for (struct dirent *entry; (entry = readdir(directory));) {
		if (!op_has_suffix(entry->d_name, LIST_SUFFIX))
			continue;
		search_list(&search, entry->d_name, LIKELY);
		if (is_done(&search) || !op_strings_add(&all, entry->d_name))
			return;
	}

	/* Of thousands of lists, a few of headers and data have most bytes. */
	op_vec_for_each(list, &all)
		search_list(&search, *list, SHORT);
	op_vec_for_each(list, &search.long_lists)
		search_list(&search, *list, LONG);
	op_strings_release(&search.long_lists);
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
