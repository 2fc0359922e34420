/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "daemon/maps/files.h"

#include <errno.h>
#include <limits.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include "libutil/clock.h"
#include "libutil/text.h"

#define KEEP_NS (60 * OP_NS_PER_S)
#define KEEP_GONE_NS (5 * OP_NS_PER_S)
#define KEEP_FILES 2048
/* File times come from a clock that is up to a tick, at most this, behind. */
#define STAMP_LAG_NS (10 * (int64_t)OP_NS_PER_MS)

struct inode_key {
	uint64_t device, inode, generation;
};

struct opd_file {
	struct inode_key key;
	unsigned long references;
	uint64_t used_ns;
	bool found; /* it was still at its path, a while after that */

	/* The latest version that was identified, if @image is set. */
	struct opd_image *image;
	struct stat status;
	int64_t settled_ns; /* it has not changed since then, */
	int64_t checked_ns; /* up to then */
	uint32_t checked_pid;
	bool ambiguous; /* btrfs: each snapshot has a file with this key */

	/* The latest search that failed, if @failure is set. */
	int failure;
	uint64_t failed_ns;
	uint32_t failed_pid;

	char path[];
};

struct opd_file *opd_files_get(struct opd_files *files,
			       const struct opd_region *region)
{
	struct {
		struct inode_key inode;
		char path[PATH_MAX];
	} key;
	size_t length = strnlen(region->path, sizeof(key.path));

	key.inode = (struct inode_key){ region->device, region->inode,
					region->generation };
	memcpy(key.path, region->path, length);

	struct opd_file *file = op_map_ensure(&files->by_inode, &key,
					      sizeof(key.inode) + length,
					      sizeof(*file) + length + 1);
	if (!file)
		return NULL;
	file->key = key.inode;
	memcpy(file->path, key.path, length);
	file->references++;
	return file;
}

void opd_file_hold(struct opd_file *file)
{
	if (file)
		file->references++;
}

void opd_file_put(struct opd_file *file)
{
	if (file)
		file->references--;
}

/* A file's time on CLOCK_MONOTONIC; negative if it was before the boot. */
static int64_t stamp_ns(const struct timespec *stamp)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	double ahead_s = (double)stamp->tv_sec - (double)now.tv_sec;
	if (ahead_s > INT32_MAX || ahead_s < INT32_MIN)
		return ahead_s > 0 ? INT64_MAX / 2 : INT64_MIN / 2;
	return (int64_t)op_monotonic_ns() + (stamp->tv_nsec - now.tv_nsec) +
	       (stamp->tv_sec - now.tv_sec) * (int64_t)OP_NS_PER_S;
}

/* The time by which the last change to a file had surely happened. */
static int64_t settled_ns(const struct stat *st)
{
	int64_t changed_ns = stamp_ns(&st->st_ctim);

	/* A time yet to come is from another clock, and tells nothing. */
	if (changed_ns > (int64_t)op_monotonic_ns() + STAMP_LAG_NS)
		return 0;
	return changed_ns + STAMP_LAG_NS;
}

static bool same_time(const struct timespec *a, const struct timespec *b)
{
	return a->tv_sec == b->tv_sec && a->tv_nsec == b->tv_nsec;
}

static bool same_contents(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino &&
	       a->st_size == b->st_size && same_time(&a->st_mtim, &b->st_mtim);
}

/* One that was read in the tick of its last change can change unnoticed. */
static bool is_known_version(const struct opd_file *file, const struct stat *st)
{
	return file->image && file->settled_ns <= file->checked_ns &&
	       same_contents(&file->status, st) &&
	       same_time(&file->status.st_ctim, &st->st_ctim);
}

/* Whether the known version is that of @use, as far as is cheap to find out. */
static bool known_version_serves(struct opd_file *file,
				 const struct opd_file_use *use)
{
	if (!file->image || file->settled_ns > (int64_t)use->time_ns ||
	    (file->ambiguous && file->checked_pid != use->pid))
		return false;
	if ((int64_t)use->time_ns <= file->checked_ns)
		return true;

	struct stat st;
	int64_t now_ns = (int64_t)op_monotonic_ns();
	if (file->ambiguous || stat(file->path, &st) < 0 ||
	    !is_known_version(file, &st))
		return false;
	file->checked_ns = now_ns;
	return true;
}

static int open_file(struct opd_files *files, const struct opd_file *file,
		     const struct opd_file_use *use)
{
	struct opd_mapped_file mapped = {
		.start = use->start,
		.end = use->end,
		.device = file->key.device,
		.inode = file->key.inode,
		.generation = file->key.generation,
		.pid = use->pid,
	};
	int fd = opd_open_mapped(files->opener, &mapped, file->path);

	files->opened++;
	if (fd != -ENOENT || !use->parent)
		return fd;
	mapped.pid = use->parent;
	return opd_open_mapped(files->opener, &mapped, file->path);
}

/* Make what is in @fd the known version. Returns 0 or -errno. */
static int identify(struct opd_files *files, struct opd_file *file, int fd)
{
	int64_t now_ns = (int64_t)op_monotonic_ns();
	struct stat before, after;
	struct statfs fs;

	if (fstat(fd, &before) < 0 || fstatfs(fd, &fs) < 0)
		return -errno;
	if (!is_known_version(file, &before)) {
		OP_AUTO(opd_image_put)
		struct opd_image *image =
			opd_images_file(files->images, file->path, fd);
		if (fstat(fd, &after) < 0 || !same_contents(&before, &after))
			return -ESTALE;

		opd_image_put(file->image);
		file->image = OP_MOVE(image);
		file->status = before;
		file->settled_ns = settled_ns(&before);
		file->ambiguous = fs.f_type == BTRFS_SUPER_MAGIC;
	}
	file->checked_ns = now_ns;
	return 0;
}

/* On an overlay, /proc has either of the two inode numbers. */
static bool still_mapped(struct opd_files *files, const struct opd_file *file,
			 const struct opd_file_use *use)
{
	OP_AUTO(free) char *text = opd_proc_read_maps(files->opener, use->pid);
	struct opd_region region;

	for (char *at = text; opd_proc_next_region(&at, &region);)
		if (region.start < use->end && use->start < region.end &&
		    (region.inode == file->key.inode ||
		     region.inode == file->status.st_ino))
			return true;
	return false;
}

/*
 * The known version was read after @use; was it there at the time? A later
 * ctime alone may be a rename, or a copy that kept the mtime, so something else
 * must vouch for it. Returns 0 if so, else -ESTALE; or -OPD_TOO_RECENT if only
 * the lag of file times leaves a doubt.
 */
static int check_was_there(struct opd_files *files, const struct opd_file *file,
			   const struct opd_file_use *use)
{
	int64_t used_ns = (int64_t)use->time_ns;
	int64_t written_ns = stamp_ns(&file->status.st_mtim);

	if (file->settled_ns <= used_ns)
		return 0;
	if (written_ns > used_ns && written_ns <= file->settled_ns)
		return -ESTALE;
	if (!file->status.st_nlink && written_ns + STAMP_LAG_NS <= used_ns)
		return 0;
	if (still_mapped(files, file, use))
		return 0;
	return file->settled_ns <= used_ns + STAMP_LAG_NS ? -OPD_TOO_RECENT :
							    -ESTALE;
}

static bool same_build(const struct opd_image *a, const struct opd_image *b)
{
	return a && b &&
	       op_identity_equal(&a->record.identity, &b->record.identity);
}

/* Returns 0 if the known version is then that of @use, else -errno. */
static int look_up(struct opd_files *files, struct opd_file *file,
		   const struct opd_file_use *use)
{
	OP_AUTO(close) int fd = open_file(files, file, use);
	if (fd < 0)
		return fd;

	bool known_before = file->image && !file->ambiguous &&
			    file->settled_ns <= (int64_t)use->time_ns;
	OP_AUTO(opd_image_put)
	struct opd_image *before = known_before ? opd_image_hold(file->image) :
						  NULL;
	int result = identify(files, file, fd);
	if (result)
		return result;

	file->checked_pid = use->pid;
	return same_build(file->image, before) ?
		       0 :
		       check_was_there(files, file, use);
}

static struct opd_image *unreadable(struct opd_files *files,
				    const struct opd_file *file)
{
	/* Compilers at run time map their code twice, through such a file. */
	if (file->failure == -ENOEXEC &&
	    op_has_suffix(file->path, " (deleted)"))
		return NULL;
	return opd_images_file(files->images, file->path, file->failure);
}

struct opd_image *opd_files_image(struct opd_files *files,
				  struct opd_file *file,
				  const struct opd_file_use *use,
				  uint64_t *again_ns)
{
	*again_ns = 0;
	file->used_ns = use->time_ns;
	file->found = false;
	if (known_version_serves(file, use))
		return opd_image_hold(file->image);
	if (file->failure && file->failure != -ESTALE &&
	    file->failure != -OPD_TOO_RECENT && file->failed_pid == use->pid &&
	    use->time_ns <= file->failed_ns)
		return unreadable(files, file);

	file->failed_ns = op_monotonic_ns();
	file->failed_pid = use->pid;
	file->failure = look_up(files, file, use);
	if (file->failure == -OPD_TOO_RECENT)
		*again_ns = (uint64_t)file->settled_ns;
	return file->failure ? unreadable(files, file) :
			       opd_image_hold(file->image);
}

void opd_files_keep(struct opd_files *files, struct opd_file *file,
		    const struct opd_file_use *use, struct opd_image *image)
{
	if (opd_image_want_copy(image))
		return;

	OP_AUTO(close) int fd = open_file(files, file, use);
	struct stat st;
	if (fd < 0 || !same_build(image, file->image) || fstat(fd, &st) < 0 ||
	    !same_contents(&file->status, &st))
		return;
	opd_keeper_offer(opd_images_keeper(files->images), image, fd);
	opd_image_want_copy(image);
}

static void free_file(void *value)
{
	struct opd_file *file = value;

	opd_image_put(file->image);
	free(file);
}

/*
 * While a file is known, its copy counts as that of a running program. One that
 * has been deleted or replaced is not likely to be run again.
 */
static bool is_gone(struct opd_file *file, uint64_t now_ns)
{
	struct stat st;

	if (file->found || file->used_ns + KEEP_GONE_NS >= now_ns)
		return false;
	file->found = stat(file->path, &st) < 0 ?
			      errno != ENOENT :
			      st.st_ino == file->status.st_ino;
	return !file->found;
}

void opd_files_sweep(struct opd_files *files, uint64_t now_ns)
{
	uint64_t keep_ns = files->by_inode.count > KEEP_FILES ? OP_NS_PER_S :
								KEEP_NS;

	op_map_for_each(entry, &files->by_inode) {
		struct opd_file *file = entry->value;

		if (!file->references &&
		    (file->used_ns + keep_ns < now_ns || is_gone(file, now_ns)))
			free_file(op_map_remove(&files->by_inode, entry->key,
						entry->key_size));
	}
}

void opd_files_release(struct opd_files *files)
{
	op_map_release(&files->by_inode, free_file);
}
