/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which kernel a file holds, and whether that is the running one. */
#ifndef LIBOP_KERNEL_IDENTITY_H
#define LIBOP_KERNEL_IDENTITY_H

#include "libop/identity.h"

/**
 * The build id in @fd, an unpacked kernel or module (kernel_unpack.h). False if
 * it has none.
 */
bool op_kernel_build_id(int fd, struct op_identity *ret);

/**
 * Check that @path holds the running kernel, in any form that
 * op_kernel_unpack() knows. The error gives both build ids and releases.
 */
OP_MUST_CHECK struct op_error *op_kernel_check_running(const char *path);

#endif
