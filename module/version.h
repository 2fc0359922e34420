/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One version of one inode: what a cookie stands for. */
#ifndef OP_VERSION_H
#define OP_VERSION_H

#include "compat/file.h"

struct op_version {
	/*
	 * Only compared, never followed. It tells apart btrfs subvolumes, whose
	 * inode numbers repeat; the numbers tell apart reuses of the address.
	 */
	const struct inode *inode;
	u64 number;
	u32 generation;
	dev_t device;
	loff_t size;
	u64 ctime_ns;
	u64 mtime_ns;
	unsigned int links;
};

/* The kernel's own conversion saturates, so that distant times would agree. */
static inline u64 op_version_time(struct timespec64 time)
{
	return (u64)time.tv_sec * NSEC_PER_SEC + time.tv_nsec;
}

/* Any context. */
static inline struct op_version op_version_of(const struct inode *inode)
{
	return (struct op_version){
		.inode = inode,
		.number = inode->i_ino,
		.generation = inode->i_generation,
		.device = inode->i_sb->s_dev,
		.size = i_size_read(inode),
		.ctime_ns = op_version_time(inode_get_ctime(inode)),
		.mtime_ns = op_version_time(inode_get_mtime(inode)),
		.links = inode->i_nlink,
	};
}

static inline bool op_version_equal(const struct op_version *a,
				    const struct op_version *b)
{
	return a->inode == b->inode && a->number == b->number &&
	       a->generation == b->generation && a->device == b->device &&
	       a->size == b->size && a->ctime_ns == b->ctime_ns &&
	       a->mtime_ns == b->mtime_ns;
}

/*
 * Whether @inode still holds the bytes of @version. A writer can put the mtime
 * back, so a new ctime passes only if a link made or removed explains it:
 * programs are often deleted just after they have run.
 */
static inline bool op_version_survives(const struct op_version *version,
				       const struct inode *inode)
{
	struct op_version now = op_version_of(inode);

	if (now.links != version->links)
		now.ctime_ns = version->ctime_ns;
	return op_version_equal(version, &now);
}

#endif
