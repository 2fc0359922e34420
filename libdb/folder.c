/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "libdb/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>

#include "libutil/file.h"
#include "libutil/text.h"

#define SUFFIX ".odb"
#define READABLE_MAX 40
#define DIGITS "0123456789"
#define PLAIN                                   \
	DIGITS "abcdefghijklmnopqrstuvwxyz_+-." \
	       "ABCDEFGHIJKLMNOPQRSTUVWXYZ"

static const char *const stems[] = {
	[ODB_ROLE_TABLES] = "tables-",
	[ODB_ROLE_ARGUMENTS] = "arguments-",
	[ODB_ROLE_SAMPLES] = "samples-",
	[ODB_ROLE_STACKS] = "stacks-",
};

static char *locate(const struct odb_folder *folder, const char *name)
{
	return op_format("%s%s", folder->prefix, name);
}

int odb_folder_open(const struct odb_folder *folder, const char *name,
		    int flags, mode_t mode)
{
	OP_AUTO(free) char *path = locate(folder, name);

	return path ? folder->dir->open(folder->dir, path, flags, mode) :
		      -ENOMEM;
}

int odb_folder_mkdir(const struct odb_folder *folder, const char *name)
{
	OP_AUTO(free) char *path = locate(folder, name);

	return path ? folder->dir->mkdir(folder->dir, path, 0777) : -ENOMEM;
}

int odb_folder_rename(const struct odb_folder *folder, const char *from,
		      const char *to)
{
	OP_AUTO(free) char *source = locate(folder, from);
	OP_AUTO(free) char *target = locate(folder, to);

	if (!source || !target)
		return -ENOMEM;
	return folder->dir->rename(folder->dir, source, target);
}

int odb_folder_remove(const struct odb_folder *folder, const char *name)
{
	OP_AUTO(free) char *path = locate(folder, name);

	return path ? folder->dir->remove(folder->dir, path) : -ENOMEM;
}

int odb_folder_map(const struct odb_folder *folder, const char *name,
		   uint64_t limit, struct odb_cursor *ret)
{
	OP_AUTO(close) int fd = odb_folder_open(folder, name, O_RDONLY, 0);

	return fd < 0 ? fd : odb_map(fd, limit, ret);
}

int odb_folder_sync(const struct odb_folder *folder, const char *name)
{
	OP_AUTO(close)
	int fd = odb_folder_open(folder, name, O_RDONLY | O_DIRECTORY, 0);

	if (fd < 0)
		return fd;
	/* Some file systems have no way to sync a directory. */
	return fsync(fd) < 0 && errno != EINVAL ? -errno : 0;
}

static const char *remedy_for(int code)
{
	if (code == ENOSPC || code == EDQUOT)
		return "free some space, or choose another --session-dir";
	return code == EACCES ? "run as the user who recorded it" : NULL;
}

struct op_error *odb_folder_error(const struct odb_folder *folder, int result,
				  const char *verb, const char *name)
{
	if (!result)
		return NULL;
	return op_error_new(-result, remedy_for(-result), "cannot %s %s/%s%s",
			    verb, folder->dir->path, folder->prefix, name);
}

/* Nothing that a shell, a terminal or another file system would mind. */
static char *name_directory(const struct odb_image *image)
{
	char readable[READABLE_MAX + 1];

	snprintf(readable, sizeof(readable), "%s", op_base_name(image->path));
	for (char *at = readable; *at; at++)
		if (!strchr(PLAIN, *at) ||
		    (at == readable && strchr(".-", *at)))
			*at = '_';
	return op_format("%s-%" PRIu64 "/", *readable ? readable : "_",
			 image->id);
}

char *odb_name_make(const struct odb_file *file, const struct odb_image *image,
		    uint64_t serial)
{
	OP_AUTO(free)
	char *directory = image ? name_directory(image) : strdup("");
	char thread[32] = "";

	if (!directory)
		return NULL;
	if (file->tid)
		snprintf(thread, sizeof(thread), "tid%" PRIu64 "-", file->tid);
	return op_format("%s%s%s%" PRIu64 SUFFIX, directory, stems[file->role],
			 thread, serial);
}

enum odb_role odb_name_role(const char *name)
{
	for (size_t role = 0; role < OP_COUNT(stems); role++)
		if (stems[role] &&
		    op_skip_prefix(op_base_name(name), stems[role]))
			return role;
	return 0;
}

uint64_t odb_name_serial(const char *name)
{
	enum odb_role role = odb_name_role(name);
	if (!role)
		return 0;

	const char *rest = op_base_name(name) + strlen(stems[role]);
	const char *tid = op_skip_prefix(rest, "tid");
	if (tid && tid[strspn(tid, DIGITS)] == '-')
		rest = tid + strspn(tid, DIGITS) + 1;

	size_t digits = strspn(rest, DIGITS);
	if (digits > 18 || strcmp(rest + digits, SUFFIX) != 0)
		return 0;
	return strtoull(rest, NULL, 10);
}

/* Add the entries of the directory @name, such as "" or "libc.so.6-2/". */
static int list_directory(const struct odb_folder *folder, const char *name,
			  struct op_strings *entries)
{
	OP_AUTO(free) char *itself = op_format("%s.", name);
	if (!itself)
		return -ENOMEM;

	int fd = odb_folder_open(folder, itself, O_RDONLY | O_DIRECTORY, 0);
	if (fd < 0)
		return fd;

	OP_AUTO(closedir) DIR *dir = fdopendir(fd);
	if (!dir) {
		close(fd);
		return -ENOMEM;
	}
	for (const struct dirent *entry; (errno = 0, entry = readdir(dir));) {
		OP_AUTO(free)
		char *path = op_format("%s%s", name, entry->d_name);

		if (!path || !op_strings_add(entries, path))
			return -ENOMEM;
	}
	return -errno;
}

static bool is_numbered(const char *name)
{
	const char *dash = strrchr(name, '-');
	uint64_t id;

	return dash && op_parse_u64(dash + 1, 10, &id);
}

/* Add the entries of @name if it is an image's or a segment's directory. */
static int list_image(const struct odb_folder *folder, const char *name,
		      struct op_strings *entries)
{
	if (!is_numbered(name))
		return 0;

	OP_AUTO(free) char *inside = op_format("%s/", name);
	int result = inside ? list_directory(folder, inside, entries) : -ENOMEM;
	return result == -ENOTDIR || result == -ENOENT || result == -ELOOP ?
		       0 :
		       result;
}

static int by_serial(const void *a, const void *b)
{
	return OP_COMPARE(odb_name_serial(*(char *const *)a),
			  odb_name_serial(*(char *const *)b));
}

struct op_error *odb_folder_list(const struct odb_folder *folder,
				 struct op_strings *names)
{
	OP_AUTO(op_strings_release) struct op_strings entries = { 0 };

	OP_TRY(odb_folder_error(folder, list_directory(folder, "", &entries),
				"list", ""));
	for (size_t i = 0, top = entries.count; i < top; i++) {
		const char *name = entries.at[i];

		OP_TRY(odb_folder_error(folder,
					list_image(folder, name, &entries),
					"list", name));
	}
	op_vec_for_each(entry, &entries)
		if (odb_name_serial(*entry) && !op_strings_add(names, *entry))
			return op_error_nomem();
	op_vec_sort(names, by_serial);
	return NULL;
}

int odb_folder_on_directory(const struct odb_folder *folder, const char *name,
			    int (*act)(const struct odb_folder *, const char *))
{
	const char *slash = strrchr(name, '/');
	if (!slash)
		return 0;

	OP_AUTO(free) char *directory = strndup(name, slash - name);
	return directory ? act(folder, directory) : -ENOMEM;
}

void odb_folder_discard(const struct odb_folder *folder, const char *name)
{
	odb_folder_remove(folder, name);
	odb_folder_on_directory(folder, name, odb_folder_remove);
}

void odb_folder_prune(const struct odb_folder *folder)
{
	OP_AUTO(op_strings_release) struct op_strings entries = { 0 };

	list_directory(folder, "", &entries);
	op_vec_for_each(name, &entries) {
		if (!is_numbered(*name))
			continue;

		OP_AUTO(close)
		int fd = odb_folder_open(folder, *name, O_RDONLY | O_DIRECTORY,
					 0);
		if (fd >= 0)
			odb_folder_remove(folder, *name);
	}
}
