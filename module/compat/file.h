/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Files and inodes on older kernels. */
#ifndef OP_COMPAT_FILE_H
#define OP_COMPAT_FILE_H

#include <linux/file.h>
#include <linux/fs.h>

#include "probed.h"

/*
 * Any context, under RCU. Takes a reference unless @file is dead. Since Linux
 * 6.7 it may by then be another file; Linux 6.13 replaced f_count with f_ref.
 */
static inline bool op_file_try_get(struct file *file)
{
#ifdef HAVE_FILE_REF
	return file_ref_get(&file->f_ref);
#else
	return atomic_long_inc_not_zero(&file->f_count);
#endif
}

/* Before Linux 6.7, a file under overlayfs had the overlay's path in f_path. */
#ifndef HAVE_FILE_USER_PATH
static inline const struct path *file_user_path(struct file *file)
{
	return &file->f_path;
}
#endif

/* Open @file's own inode again, even if an overlay now shows another. */
static inline struct file *op_reopen_inode(struct file *file, int flags)
{
#ifdef HAVE_OPEN_WITH_FAKE_PATH
	return open_with_fake_path(&file->f_path, flags, file_inode(file),
				   file->f_cred);
#else
	return dentry_open(&file->f_path, flags, file->f_cred);
#endif
}

/* Linux 6.6 and 6.7 put an inode's times behind accessors. */
#ifndef HAVE_INODE_GET_CTIME
#define inode_get_ctime(inode) ((inode)->i_ctime)
#endif
#ifndef HAVE_INODE_GET_MTIME
#define inode_get_mtime(inode) ((inode)->i_mtime)
#endif

#endif
