/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whole-file operations. Each error names the file. */
#ifndef LIBUTIL_FILE_H
#define LIBUTIL_FILE_H

#include <dirent.h>
#include <fts.h>
#include <stdbool.h>
#include <sys/types.h>

#include "libutil/error.h"

OP_DEFINE_AUTO(DIR, closedir)
OP_DEFINE_AUTO(FTS, fts_close)

/** Write all of @data, whatever the interruptions. Returns 0 or -errno. */
OP_MUST_CHECK int op_write_all(int fd, const void *data, size_t size);

/**
 * Read the rest of @fd, at most @limit bytes (else -EFBIG), into a string that
 * the caller frees. @size may be NULL. Returns 0 or -errno.
 */
OP_MUST_CHECK int op_read_all(int fd, size_t limit, char **ret, size_t *size);

/** The same for the file at @path. */
OP_MUST_CHECK struct op_error *op_file_read(const char *path, size_t limit,
					    char **ret, size_t *size);

/**
 * Make @path, or what it links to, a file of @data: whole and durable, or else
 * as it was. A file that was there passes on its mode, as far as @allowed has
 * it. Returns 0 or -errno.
 */
OP_MUST_CHECK int op_file_replace(const char *path, const void *data,
				  size_t size, mode_t allowed);

/**
 * Open @path, relative to @dir_fd, for reading if it is a regular file, without
 * blocking on a FIFO or waking a device. Returns a descriptor or -errno.
 */
OP_MUST_CHECK int op_open_regular(int dir_fd, const char *path);

/**
 * How many bytes can be read from @fd, or -errno. fstat() may differ: on an
 * overlay it describes the file that has replaced the open one.
 */
off_t op_file_size(int fd);

/**
 * Begin a walk of @path in the order of names, which follows no link below it.
 * NULL without memory.
 */
FTS *op_tree_open(const char *path);

/** Whether both paths lead to one file, or one directory. */
bool op_same_file(const char *a, const char *b);

/** Create the directory @path and those above it, where they are missing. */
OP_MUST_CHECK struct op_error *op_make_directories(const char *path,
						   mode_t mode);

/** Remove @path and all below it, following no link. Missing is no error. */
OP_MUST_CHECK struct op_error *op_remove_tree(const char *path);
/** Likewise, with a @path that is relative to the descriptor @dir. */
OP_MUST_CHECK struct op_error *op_remove_tree_at(int dir, const char *path);

/**
 * Flush @out, which messages call @name, and tell whether any write to it has
 * failed. A reader that has seen enough, such as head, is no fault.
 */
OP_MUST_CHECK struct op_error *op_output_flush(FILE *out, const char *name);

/**
 * Fill whichever of descriptors 0 to 2 is closed, until the next exec, so that
 * no message ends up in a file that took its number.
 */
void op_reserve_standard_fds(void);

#endif
