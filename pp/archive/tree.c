/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/archive/tree.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#include "libutil/file.h"
#include "libutil/text.h"
#include "pp/annotate/source_text.h"

#define CHUNK_SIZE 65536

struct op_error *pp_original_open(const char *path, int *fd)
{
	*fd = op_open_regular(AT_FDCWD, path);
	if (*fd >= 0)
		return NULL;
	return op_error_new(
		-*fd, *fd == -EACCES ? "run as a user who can read it" : NULL,
		"cannot read %s", path);
}

/* An access list can take from one user what the mode gives to all. */
static bool grants_all(const char *path, mode_t rights)
{
	struct stat status;

	return stat(path, &status) == 0 &&
	       (status.st_mode & rights) == rights &&
	       getxattr(path, "system.posix_acl_access", NULL, 0) <= 0;
}

bool pp_is_public(const char *path)
{
	OP_AUTO(free) char *real = realpath(path, NULL);
	if (!real || !grants_all(real, S_IRGRP | S_IROTH))
		return false;

	for (char *slash; (slash = strrchr(real, '/')) != real;) {
		*slash = '\0';
		if (!grants_all(real, S_IXGRP | S_IXOTH))
			return false;
	}
	return true;
}

char *pp_tree_name(const char *path)
{
	OP_AUTO(free) char *plain = pp_source_plain_name(path);

	return plain ? strdup(plain + (plain[0] == '/')) : NULL;
}

struct op_error *pp_tree_error(const struct op_dir *tree, int result,
			       const char *verb, const char *name)
{
	bool in_the_way = result == -ENOTDIR || result == -ELOOP ||
			  result == -EISDIR;

	if (!result)
		return NULL;
	return op_error_new(
		-result,
		in_the_way ?
			"a link or file is in the way: use an empty --output-directory" :
			"make room, or name another --output-directory",
		"cannot %s %s/%s", verb, tree->path, name);
}

static int make_parents(struct op_dir *tree, const char *name)
{
	OP_AUTO(free) char *above = strdup(name);
	int result = above ? 0 : -ENOMEM;

	for (char *slash = above; !result && (slash = strchr(slash, '/'));) {
		*slash = '\0';
		result = tree->mkdir(tree, above, 0755);
		*slash++ = '/';
	}
	return result;
}

static int open_directory(struct op_dir *tree, const char *name)
{
	return tree->open(tree, name, O_RDONLY | O_DIRECTORY, 0);
}

struct op_error *pp_tree_mkdir(struct op_dir *tree, const char *name,
			       mode_t mode)
{
	int result = make_parents(tree, name) ?: tree->mkdir(tree, name, mode);
	/* What was there already may be no directory. */
	OP_AUTO(close) int fd = result ?: open_directory(tree, name);

	return pp_tree_error(tree, OP_MIN(fd, 0), "create", name);
}

static bool same_bytes(int a, int b)
{
	char first[CHUNK_SIZE], second[CHUNK_SIZE];

	for (off_t at = 0;; at += CHUNK_SIZE) {
		ssize_t got = pread(a, first, CHUNK_SIZE, at);

		if (got < 0 || got != pread(b, second, CHUNK_SIZE, at) ||
		    memcmp(first, second, got) != 0)
			return false;
		if (!got)
			return true;
	}
}

static bool same_time(int a, int b)
{
	struct stat first, second;

	return fstat(a, &first) == 0 && fstat(b, &second) == 0 &&
	       first.st_mtime == second.st_mtime;
}

enum pp_occupant pp_tree_occupant(struct op_dir *tree, const char *name,
				  const struct pp_original *original)
{
	OP_AUTO(close) int fd = tree->open(tree, name, O_RDONLY, 0);

	if (fd < 0)
		return fd == -ENOENT ? PP_VACANT : PP_BLOCKED;
	if (original->dated && !same_time(fd, original->fd))
		return PP_OTHER;
	return same_bytes(fd, original->fd) ? PP_SAME : PP_OTHER;
}

/* Returns 0 or -errno. */
static int copy_bytes(int from, int to)
{
	char chunk[CHUNK_SIZE];

	for (off_t at = 0;;) {
		ssize_t got = pread(from, chunk, sizeof(chunk), at);
		int result = got < 0 ? -errno : op_write_all(to, chunk, got);

		if (result || !got)
			return result;
		at += got;
	}
}

static int write_copy(struct op_dir *tree, const char *name,
		      const struct pp_original *original)
{
	struct stat status;
	if (fstat(original->fd, &status) < 0)
		return -errno;

	mode_t allowed = pp_is_public(original->path) ? 0755 : 0700;
	OP_AUTO(close)
	int fd = tree->open(tree, name, O_WRONLY | O_CREAT | O_EXCL,
			    (status.st_mode | S_IRUSR) & allowed);
	int result = fd < 0 ? fd : copy_bytes(original->fd, fd);
	if (result)
		return result;

	const struct timespec times[] = { status.st_atim, status.st_mtim };
	return futimens(fd, times) < 0 || close(op_move_fd(&fd)) < 0 ? -errno :
								       0;
}

struct op_error *pp_tree_copy(struct op_dir *tree, const char *name,
			      const struct pp_original *original)
{
	OP_AUTO(free)
	char *draft = op_format("%.*s.oparchive-new",
				(int)(op_base_name(name) - name), name);
	if (!draft)
		return op_error_nomem();

	tree->remove(tree, draft);

	int result = make_parents(tree, name)		       ?:
			     write_copy(tree, draft, original) ?:
			     tree->rename(tree, draft, name);
	if (result)
		tree->remove(tree, draft);
	return pp_tree_error(tree, result, "write", name);
}

static struct op_error *remove_entries(struct op_dir *tree, const char *name)
{
	OP_AUTO(close) int fd = open_directory(tree, name);
	OP_AUTO(closedir) DIR *dir = fd < 0 ? NULL : fdopendir(fd);
	if (!dir)
		return pp_tree_error(tree, fd < 0 ? fd : -errno, "read", name);

	fd = -1;
	for (const struct dirent *entry; (entry = readdir(dir));) {
		if (strcmp(entry->d_name, ".") == 0 ||
		    strcmp(entry->d_name, "..") == 0)
			continue;

		OP_AUTO(free)
		char *below = op_format("%s/%s", name, entry->d_name);
		OP_TRY(below ? pp_tree_remove(tree, below) : op_error_nomem());
	}
	return NULL;
}

struct op_error *pp_tree_remove(struct op_dir *tree, const char *name)
{
	int result = tree->remove(tree, name);

	if (result == -ENOTEMPTY) {
		OP_TRY(remove_entries(tree, name));
		result = tree->remove(tree, name);
	}
	return pp_tree_error(tree, result == -ENOENT ? 0 : result, "remove",
			     name);
}
