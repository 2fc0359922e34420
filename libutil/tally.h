/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A count for each 64-bit key. All zero is the empty tally. */
#ifndef LIBUTIL_TALLY_H
#define LIBUTIL_TALLY_H

#include <stdbool.h>
#include <stdint.h>

#include "libutil/macros.h"

struct op_count {
	uint64_t key, count;
};

struct op_tally {
	struct op_count *slots; /* open addressing; a count of 0 is free */
	size_t slot_count, count;
};

/** @a + @b, or the largest number if that is too large. */
static inline uint64_t op_add_saturating(uint64_t a, uint64_t b)
{
	return a + b < a ? UINT64_MAX : a + b;
}

/** Add @count to that of @key. False without memory, and nothing is added. */
OP_MUST_CHECK bool op_tally_add(struct op_tally *tally, uint64_t key,
				uint64_t count);

/** The same for @n counts, but faster. After a failure, some may be added. */
OP_MUST_CHECK bool op_tally_add_many(struct op_tally *tally,
				     const struct op_count *counts, size_t n);

/** The same for all of @other, which a loop over it would do slowly. */
OP_MUST_CHECK bool op_tally_add_all(struct op_tally *tally,
				    const struct op_tally *other);

/**
 * See that the next @more op_tally_add()s, at least 1, cannot fail, and fetch
 * the place of @key into the cache meanwhile. False without memory.
 */
OP_MUST_CHECK bool op_tally_expect(struct op_tally *tally, uint64_t key,
				   size_t more);

uint64_t op_tally_get(const struct op_tally *tally, uint64_t key);

/**
 * A new array of the @tally->count counts, by ascending key, that the caller
 * frees. NULL without memory.
 */
struct op_count *op_tally_sorted(const struct op_tally *tally);

/** The count that follows @at (NULL: the first) in no order, or NULL. */
static inline struct op_count *op_tally_next(const struct op_tally *tally,
					     const struct op_count *at)
{
	for (size_t i = at ? at - tally->slots + 1 : 0; i < tally->slot_count;
	     i++)
		if (tally->slots[i].count)
			return &tally->slots[i];
	return NULL;
}

/** Point @at, which this declares, at each count. The loop may add none. */
#define op_tally_for_each(at, tally)                               \
	for (struct op_count *at = op_tally_next(tally, NULL); at; \
	     at = op_tally_next(tally, at))

void op_tally_release(struct op_tally *tally);
OP_DEFINE_AUTO_VALUE(struct op_tally, op_tally_release)

#endif
