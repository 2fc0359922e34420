/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Stands before a tally that gets the same small keys again and again, such as
 * the offsets of a long session, and adds those up without hashing them. Until
 * that pays, it passes all on. All zero is the empty one.
 */
#ifndef LIBUTIL_DENSE_H
#define LIBUTIL_DENSE_H

#include "libutil/tally.h"
#include "libutil/vec.h"

#define OP_DENSE_CHUNK 32

struct op_dense {
	/* By key / OP_DENSE_CHUNK, the number of its chunk from 1; or 0. */
	OP_VEC(uint32_t) index;
	OP_VEC(uint16_t[OP_DENSE_CHUNK]) chunks;
	uint64_t passed; /* how many counts went to the tally */
};

/**
 * Add @n counts, which it overwrites, to @dense or else to @tally. It lowers
 * *@budget by the bytes that it uses. False without memory.
 */
OP_MUST_CHECK bool op_dense_add(struct op_dense *dense, struct op_tally *tally,
				struct op_count *counts, size_t n,
				size_t *budget);

/** Move what @dense holds to @tally. False without memory. */
OP_MUST_CHECK bool op_dense_drain(struct op_dense *dense,
				  struct op_tally *tally);

void op_dense_release(struct op_dense *dense);

#endif
