/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "libutil/dir.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>

#include "libutil/text.h"

struct local_dir {
	struct op_dir dir;
	int fd;
	char path[];
};

/* Open the directory that holds *@name, and leave its last component there. */
static int open_parent(struct op_dir *dir, const char **name)
{
	const int flags = O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC;
	int fd = openat(OP_CONTAINER_OF(dir, struct local_dir, dir)->fd, ".",
			flags);

	while (fd >= 0) {
		OP_AUTO(close) int above = fd;
		char part[NAME_MAX + 1];
		size_t length = strcspn(*name, "/");

		if (length > NAME_MAX)
			return -ENAMETOOLONG;
		memcpy(part, *name, length);
		part[length] = '\0';
		if (!length || strcmp(part, "..") == 0)
			return -EINVAL;
		if (!(*name)[length])
			return op_move_fd(&above);
		*name += length + 1;
		fd = openat(above, part, flags);
		if (fd < 0)
			return -errno;
	}
	return -errno;
}

/* A second name is how a file elsewhere would be planted here. */
static int check_opened(int fd, int flags)
{
	struct stat st;

	if (fstat(fd, &st) < 0)
		return -errno;
	if (flags & O_DIRECTORY)
		return 0;
	if (!S_ISREG(st.st_mode))
		return -EINVAL;
	if ((flags & O_ACCMODE) != O_RDONLY && st.st_nlink > 1)
		return -EMLINK;
	if (flags & O_TRUNC && st.st_size && ftruncate(fd, 0) < 0)
		return -errno;
	return 0;
}

static int local_open(struct op_dir *dir, const char *name, int flags,
		      mode_t mode)
{
	OP_AUTO(close) int parent = open_parent(dir, &name);
	if (parent < 0)
		return parent;

	const int always = O_NOFOLLOW | O_CLOEXEC | O_NONBLOCK | O_NOCTTY;
	OP_AUTO(close)
	int fd = openat(parent, name, (flags & ~O_TRUNC) | always, mode & 0777);
	int result = fd < 0 ? -errno : check_opened(fd, flags);
	return result ? result : op_move_fd(&fd);
}

static int local_mkdir(struct op_dir *dir, const char *name, mode_t mode)
{
	OP_AUTO(close) int parent = open_parent(dir, &name);
	if (parent < 0)
		return parent;
	if (mkdirat(parent, name, mode & 0777) < 0 && errno != EEXIST)
		return -errno;
	return 0;
}

static int local_rename(struct op_dir *dir, const char *from, const char *to)
{
	OP_AUTO(close) int source = open_parent(dir, &from);
	if (source < 0)
		return source;

	OP_AUTO(close) int target = open_parent(dir, &to);
	if (target < 0)
		return target;
	return renameat(source, from, target, to) < 0 ? -errno : 0;
}

static int local_remove(struct op_dir *dir, const char *name)
{
	OP_AUTO(close) int parent = open_parent(dir, &name);
	if (parent < 0)
		return parent;
	if (unlinkat(parent, name, 0) == 0)
		return 0;
	if (errno != EISDIR)
		return -errno;
	return unlinkat(parent, name, AT_REMOVEDIR) < 0 ? -errno : 0;
}

/* @opened is a descriptor, which this takes over, or -errno. */
static struct op_error *adopt(int opened, const char *path, struct op_dir **ret)
{
	OP_AUTO(close) int fd = opened;
	if (fd < 0)
		return op_error_new(-fd, NULL, "cannot open directory %s",
				    path);

	size_t size = strlen(path) + 1;
	struct local_dir *local = malloc(sizeof(*local) + size);
	if (!local)
		return op_error_nomem();
	memcpy(local->path, path, size);
	local->fd = op_move_fd(&fd);
	local->dir = (struct op_dir){ .path = local->path,
				      .open = local_open,
				      .mkdir = local_mkdir,
				      .rename = local_rename,
				      .remove = local_remove };
	*ret = &local->dir;
	return NULL;
}

struct op_error *op_dir_open(const char *path, struct op_dir **ret)
{
	int fd = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);

	return adopt(fd < 0 ? -errno : fd, path, ret);
}

struct op_error *op_dir_open_below(struct op_dir *dir, const char *name,
				   struct op_dir **ret)
{
	OP_AUTO(free) char *path = op_format("%s/%s", dir->path, name);
	if (!path)
		return op_error_nomem();
	return adopt(dir->open(dir, name, O_RDONLY | O_DIRECTORY, 0), path,
		     ret);
}

void op_dir_close(struct op_dir *dir)
{
	if (!dir)
		return;

	struct local_dir *local = OP_CONTAINER_OF(dir, struct local_dir, dir);
	close(local->fd);
	free(local);
}
