/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The directory tree of an archive. Names are relative to its top. Nothing here
 * follows a link in it or leaves it, and a copy appears whole or not at all.
 */
#ifndef PP_ARCHIVE_TREE_H
#define PP_ARCHIVE_TREE_H

#include <stdbool.h>

#include "libutil/dir.h"

/** An open file that is to be copied. */
struct pp_original {
	int fd;
	const char *path;
	bool dated; /* its time stamp is its identity */
};

/** Open the regular file @path for reading. The caller closes *@fd. */
OP_MUST_CHECK struct op_error *pp_original_open(const char *path, int *fd);

/** Whether any user can reach @path and read it. */
bool pp_is_public(const char *path);

/** The name that @path has in a tree, to be freed. NULL without memory. */
char *pp_tree_name(const char *path);

/** Make the directory @name, with @mode, and those above it. */
OP_MUST_CHECK struct op_error *pp_tree_mkdir(struct op_dir *tree,
					     const char *name, mode_t mode);

enum pp_occupant {
	PP_VACANT,
	PP_SAME, /* a file with the original's bytes */
	PP_OTHER, /* a file with other bytes */
	PP_BLOCKED, /* a link, a directory, or something in the way to it */
};

/** What has the name @name now. */
enum pp_occupant pp_tree_occupant(struct op_dir *tree, const char *name,
				  const struct pp_original *original);

/**
 * Copy @original to @name, with its time stamp, in place of any file there. The
 * copy is for its owner alone unless the original is public.
 */
OP_MUST_CHECK struct op_error *pp_tree_copy(struct op_dir *tree,
					    const char *name,
					    const struct pp_original *original);

/** Remove @name and all below it. Missing is no error. */
OP_MUST_CHECK struct op_error *pp_tree_remove(struct op_dir *tree,
					      const char *name);

/** "cannot @verb PATH", for the -errno @result; NULL if that is 0. */
OP_MUST_CHECK struct op_error *pp_tree_error(const struct op_dir *tree,
					     int result, const char *verb,
					     const char *name);

#endif
