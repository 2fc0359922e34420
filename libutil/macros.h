/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Small language helpers: counting, scoped clean-up, handing over. */
#ifndef LIBUTIL_MACROS_H
#define LIBUTIL_MACROS_H

#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define OP_MUST_CHECK __attribute__((warn_unused_result))
#define OP_PRINTF(format_at) \
	__attribute__((format(printf, format_at, (format_at) + 1)))

#define OP_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define OP_MIN(a, b) ((a) < (b) ? (a) : (b))
#define OP_MAX(a, b) ((a) > (b) ? (a) : (b))
/** -1, 0 or 1, as qsort() wants. */
#define OP_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
#define OP_CONTAINER_OF(pointer, type, member) \
	((type *)((char *)(pointer)-offsetof(type, member)))

/**
 * Call @release on the variable when it goes out of scope. Initialise it where
 * it is declared, and use no goto in its function.
 */
#define OP_AUTO(release) __attribute__((cleanup(release##_ptr)))

/** Let OP_AUTO(@release) hold a @type pointer. NULL is skipped. */
#define OP_DEFINE_AUTO(type, release)                           \
	static inline void release##_ptr(__typeof__(type) **at) \
	{                                                       \
		if (*at)                                        \
			release(*at);                           \
	}

/** Let OP_AUTO(@release) hold a @type itself; @release takes its address. */
#define OP_DEFINE_AUTO_VALUE(type, release)                    \
	static inline void release##_ptr(__typeof__(type) *at) \
	{                                                      \
		release(at);                                   \
	}

/** Yield @pointer and clear it, so that its clean-up does nothing. */
#define OP_MOVE(pointer)                                \
	({                                              \
		__typeof__(pointer) moved_ = (pointer); \
		(pointer) = NULL;                       \
		moved_;                                 \
	})

/** The same for a descriptor. */
static inline int op_move_fd(int *fd)
{
	int moved = *fd;

	*fd = -1;
	return moved;
}

static inline void free_ptr(void *at)
{
	free(*(void **)at);
}

static inline void close_ptr(const int *fd)
{
	if (*fd >= 0)
		close(*fd);
}

/** Close *@fd if it is open, and mark it closed. */
static inline void op_close(int *fd)
{
	close_ptr(fd);
	*fd = -1;
}

OP_DEFINE_AUTO(FILE, fclose)

#endif
