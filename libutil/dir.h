/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A directory in which files are written. Names are relative to it and cannot
 * leave it: ".." is refused and no link is followed. It is an interface, so
 * that a process without privilege can have another do these things for it.
 */
#ifndef LIBUTIL_DIR_H
#define LIBUTIL_DIR_H

#include <sys/types.h>

#include "libutil/error.h"

/** Each operation returns -errno on failure. */
struct op_dir {
	const char *path; /* for messages */
	/** A descriptor of a regular file, or with O_DIRECTORY a directory. */
	int (*open)(struct op_dir *dir, const char *name, int flags,
		    mode_t mode);
	/** One that is there already is no failure. */
	int (*mkdir)(struct op_dir *dir, const char *name, mode_t mode);
	int (*rename)(struct op_dir *dir, const char *from, const char *to);
	/** A file, or an empty directory. */
	int (*remove)(struct op_dir *dir, const char *name);
};

/** The directory @path, reached with this process's own rights. */
OP_MUST_CHECK struct op_error *op_dir_open(const char *path,
					   struct op_dir **ret);

/** The directory @name of @dir. Only the messages use its path. */
OP_MUST_CHECK struct op_error *
op_dir_open_below(struct op_dir *dir, const char *name, struct op_dir **ret);

/** Release what these two made. NULL is allowed. */
void op_dir_close(struct op_dir *dir);
OP_DEFINE_AUTO(struct op_dir, op_dir_close)

#endif
