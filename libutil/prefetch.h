/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef LIBUTIL_PREFETCH_H
#define LIBUTIL_PREFETCH_H

#include <stddef.h>

#define OP_CACHE_LINE_BYTES 64

/**
 * Ask for @size bytes at @start, which need not be mapped, to be cached. It is
 * always inlined, since GCC may drop a call that has no other effect.
 */
static inline __attribute__((always_inline)) void op_prefetch(const void *start,
							      size_t size)
{
	for (size_t at = 0; at < size; at += OP_CACHE_LINE_BYTES)
		__builtin_prefetch((const char *)start + at);
}

#endif
