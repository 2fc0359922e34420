/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "libutil/dense.h"

#include <string.h>

/* A tally that got fewer counts is fast enough. */
#define PASSED_MIN 16384

static bool spend(size_t *budget, size_t bytes)
{
	if (bytes > *budget)
		return false;
	*budget -= bytes;
	return true;
}

/* The number of a new chunk; 0 if there is no room. */
static uint32_t add_chunk(struct op_dense *dense, size_t *budget)
{
	if (dense->chunks.count == UINT32_MAX ||
	    !spend(budget, sizeof(*dense->chunks.at)) ||
	    !op_vec_reserve(&dense->chunks, dense->chunks.count + 1))
		return 0;
	memset(dense->chunks.at[dense->chunks.count], 0,
	       sizeof(*dense->chunks.at));
	return ++dense->chunks.count;
}

/* NULL if @key has none yet. */
static uint16_t *cell_of(const struct op_dense *dense, uint64_t key)
{
	uint64_t at = key / OP_DENSE_CHUNK;
	uint32_t number = at < dense->index.count ? dense->index.at[at] : 0;

	return number ? &dense->chunks.at[number - 1][key % OP_DENSE_CHUNK] :
			NULL;
}

/* NULL if there is no room. */
static uint16_t *make_cell(struct op_dense *dense, uint64_t key, size_t *budget)
{
	uint16_t *cell = cell_of(dense, key);

	if (cell || key / OP_DENSE_CHUNK >= dense->index.count)
		return cell;
	dense->index.at[key / OP_DENSE_CHUNK] = add_chunk(dense, budget);
	return cell_of(dense, key);
}

/* If false, *@count is for the tally, with what its full cell had. */
static bool hold(struct op_dense *dense, struct op_count *count, size_t *budget)
{
	uint16_t *cell = make_cell(dense, count->key, budget);
	if (!cell)
		return false;

	uint64_t sum = op_add_saturating(*cell, count->count);
	if (sum <= UINT16_MAX) {
		*cell = sum;
		return true;
	}
	*cell = 0;
	count->count = sum;
	return false;
}

/* The index reaches a key once repeated keys have cost as much as it would. */
static void reach(struct op_dense *dense, const struct op_tally *tally,
		  uint64_t key, size_t *budget)
{
	uint64_t had = dense->index.count, need = key / OP_DENSE_CHUNK + 1;

	if (need <= had || dense->passed < PASSED_MIN + tally->count + need ||
	    !spend(budget, (need - had) * sizeof(uint32_t)) ||
	    !op_vec_reserve(&dense->index, need))
		return;
	memset(dense->index.at + had, 0, (need - had) * sizeof(uint32_t));
	dense->index.count = need;
}

bool op_dense_add(struct op_dense *dense, struct op_tally *tally,
		  struct op_count *counts, size_t n, size_t *budget)
{
	size_t left = 0;

	for (size_t i = 0; i < n; i++)
		__builtin_prefetch(cell_of(dense, counts[i].key) ?:
								   (void *)dense);
	for (size_t i = 0; i < n; i++)
		if (!hold(dense, &counts[i], budget))
			counts[left++] = counts[i];
	if (!left)
		return true;
	dense->passed += left;
	reach(dense, tally, counts[left - 1].key, budget);
	return op_tally_add_many(tally, counts, left);
}

bool op_dense_drain(struct op_dense *dense, struct op_tally *tally)
{
	struct op_count counts[16 * OP_DENSE_CHUNK];
	size_t n = 0;

	for (uint64_t i = 0; i < dense->index.count; i++) {
		uint32_t number = dense->index.at[i];

		for (size_t j = 0; number && j < OP_DENSE_CHUNK; j++) {
			counts[n].key = i * OP_DENSE_CHUNK + j;
			counts[n].count = dense->chunks.at[number - 1][j];
			n += counts[n].count != 0;
		}
		if (n + OP_DENSE_CHUNK < OP_COUNT(counts))
			continue;
		if (!op_tally_add_many(tally, counts, n))
			return false;
		n = 0;
	}
	op_dense_release(dense);
	return op_tally_add_many(tally, counts, n);
}

void op_dense_release(struct op_dense *dense)
{
	op_vec_release(&dense->index);
	op_vec_release(&dense->chunks);
	dense->passed = 0;
}
