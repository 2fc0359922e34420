/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Unpacks gzip, xz, zstd and legacy lz4 into a file in memory. */
#ifndef LIBUTIL_DECOMPRESS_H
#define LIBUTIL_DECOMPRESS_H

#include <stdbool.h>
#include <stdint.h>

#include "libutil/error.h"

/** Whether @data begins as one of those formats does. */
bool op_is_compressed(const void *data, size_t size);

/**
 * Unpack @data into a memfd of at most @limit bytes (else EFBIG), which the
 * caller closes. Whatever follows the last stream is ignored. The error does
 * not name the data.
 */
OP_MUST_CHECK struct op_error *op_decompress(const void *data, size_t size,
					     uint64_t limit, int *ret);

/** The same for the regular file @fd, from byte @offset on. */
OP_MUST_CHECK struct op_error *op_decompress_file(int fd, uint64_t offset,
						  uint64_t limit, int *ret);

#endif
