/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "daemon/privilege/mapped.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <linux/fs.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include "libutil/file.h"
#include "libutil/text.h"

struct search {
	const struct opd_mapped_file *file;
	const char *path;
	int process; /* its directory in /proc, or -1 */
	int failure; /* the most telling one so far */
};

/* What speaks for a candidate, besides its numbers. */
enum evidence {
	NO_EVIDENCE,
	SAME_NAME,
	MAPPED_UNDER_SAME_NAME,
};

/*
 * A mapping has the device of its superblock, while stat() on these file
 * systems has one for each layer, subvolume or submount.
 */
static bool renumbers_devices(const struct statfs *fs)
{
	return fs->f_type == OVERLAYFS_SUPER_MAGIC ||
	       fs->f_type == BTRFS_SUPER_MAGIC ||
	       fs->f_type == FUSE_SUPER_MAGIC;
}

static bool same_inode(const struct opd_mapped_file *file,
		       const struct stat *st, const struct statfs *fs,
		       enum evidence evidence)
{
	if (st->st_ino == file->inode && st->st_dev == file->device)
		return true;
	if (evidence == NO_EVIDENCE || !renumbers_devices(fs))
		return false;
	if (fs->f_type != OVERLAYFS_SUPER_MAGIC)
		return st->st_ino == file->inode;

	/*
	 * An overlay may put the layer in the number's top bits, and a file
	 * that was copied up keeps the number of the one below.
	 */
	return (st->st_ino ^ file->inode) << 16 == 0 ||
	       evidence == MAPPED_UNDER_SAME_NAME;
}

/* Elsewhere the ioctl is missing, or answers for another layer. */
static bool same_generation(const struct opd_mapped_file *file, int fd,
			    const struct statfs *fs)
{
	long generation = 0;

	if (!file->generation ||
	    (fs->f_type != EXT4_SUPER_MAGIC && fs->f_type != XFS_SUPER_MAGIC &&
	     fs->f_type != BTRFS_SUPER_MAGIC))
		return true;
	return ioctl(fd, FS_IOC_GETVERSION, &generation) < 0 ||
	       (uint32_t)generation == (uint32_t)file->generation;
}

/* A core dump is an ELF file too, and holds a process's memory. */
static bool is_elf(int fd)
{
	Elf32_Ehdr header; /* the 64-bit one begins alike */

	return pread(fd, &header, sizeof(header), 0) == sizeof(header) &&
	       memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 &&
	       header.e_type != ET_CORE;
}

/* Nothing is opened in earnest until it is known to be the file. */
static int open_candidate(const struct opd_mapped_file *file, int dir,
			  const char *name, enum evidence evidence)
{
	struct stat st;
	struct statfs fs;
	OP_AUTO(close) int place = openat(dir, name, O_PATH | O_CLOEXEC);
	if (place < 0 || fstat(place, &st) < 0 || fstatfs(place, &fs) < 0)
		return -errno;
	if (!same_inode(file, &st, &fs, evidence))
		return -ENOENT;
	if (!S_ISREG(st.st_mode) || st.st_size < SELFMAG ||
	    fs.f_type == PROC_SUPER_MAGIC || fs.f_type == SYSFS_MAGIC)
		return -ENOEXEC;

	char same[32];
	snprintf(same, sizeof(same), "/proc/self/fd/%d", place);
	OP_AUTO(close) int fd = op_open_regular(AT_FDCWD, same);
	if (fd < 0)
		return fd;
	if (!same_generation(file, fd, &fs))
		return -ENOENT;
	return is_elf(fd) ? op_move_fd(&fd) : -ENOEXEC;
}

static int try_name(struct search *search, int dir, const char *name,
		    enum evidence evidence)
{
	int fd = open_candidate(search->file, dir, name, evidence);

	/* Without privilege map_files is always refused, which says nothing. */
	if (fd < 0 && fd != -ENOENT && fd != -EPERM && fd != -ESRCH &&
	    search->failure != -ENOEXEC)
		search->failure = fd;
	return fd;
}

/* One of the links of /proc; @evidence holds if it has the file's name. */
static int try_link(struct search *search, int dir, const char *name,
		    enum evidence evidence)
{
	char target[PATH_MAX];
	ssize_t size = readlinkat(dir, name, target, sizeof(target) - 1);
	if (size <= 0 || target[0] != '/')
		return -ENOENT;
	target[size] = '\0';

	const char *rest = op_skip_prefix(target, search->path);
	bool named = rest && (!*rest || strcmp(rest, " (deleted)") == 0);
	return try_name(search, dir, name, named ? evidence : NO_EVIDENCE);
}

static int by_address(struct search *search)
{
	char name[64];

	snprintf(name, sizeof(name), "map_files/%" PRIx64 "-%" PRIx64,
		 search->file->start, search->file->end);
	return try_link(search, search->process, name, MAPPED_UNDER_SAME_NAME);
}

static int as_program(struct search *search)
{
	return try_link(search, search->process, "exe", MAPPED_UNDER_SAME_NAME);
}

static int under_its_root(struct search *search)
{
	OP_AUTO(free) char *name = op_format("root%s", search->path);

	if (!name || search->process < 0)
		return -ENOENT;
	return try_name(search, search->process, name, SAME_NAME);
}

static int under_our_root(struct search *search)
{
	if (search->path[0] != '/')
		return -ENOENT;
	return try_name(search, AT_FDCWD, search->path, SAME_NAME);
}

static int among_descriptors(struct search *search)
{
	int fd = openat(search->process, "fd",
			O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	OP_AUTO(closedir) DIR *dir = fd < 0 ? NULL : fdopendir(fd);
	if (!dir) {
		op_close(&fd);
		return -ENOENT;
	}

	for (const struct dirent *entry; (entry = readdir(dir));) {
		int found = try_link(search, fd, entry->d_name, SAME_NAME);
		if (found >= 0 || found == -ENOEXEC)
			return found;
	}
	return -ENOENT;
}

int opd_find_mapped_file(const struct opd_mapped_file *file, const char *path)
{
	static int (*const ways[])(struct search *) = {
		by_address,	as_program,	   under_its_root,
		under_our_root, among_descriptors,
	};
	char name[32];

	snprintf(name, sizeof(name), "/proc/%" PRId64, file->pid);
	OP_AUTO(close) int process = open(name, O_PATH | O_CLOEXEC);
	struct search search = { file, path, process, -ENOENT };

	for (size_t i = 0; i < OP_COUNT(ways); i++) {
		int fd = ways[i](&search);
		if (fd >= 0 || fd == -ENOEXEC)
			return fd;
	}
	return search.failure;
}
