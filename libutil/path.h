/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Paths as text. */
#ifndef LIBUTIL_PATH_H
#define LIBUTIL_PATH_H

#include "libutil/error.h"

/**
 * @path from the root, without "." components or spare slashes, for the caller
 * to free. It need not exist, and links and ".." stay as they are.
 */
OP_MUST_CHECK struct op_error *op_path_absolute(const char *path, char **ret);

#endif
