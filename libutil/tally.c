/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "libutil/tally.h"

#include <string.h>

/* A slot is fetched into the cache this many keys before it is needed. */
#define LOOKAHEAD 16

static size_t home_of(const struct op_tally *tally, uint64_t key)
{
	return ((key ^ key >> 32) * 0x9e3779b97f4a7c15ULL) >> 32 &
	       (tally->slot_count - 1);
}

/* The slot of @key, or the free one where it belongs. */
static struct op_count *find(const struct op_tally *tally, uint64_t key)
{
	size_t mask = tally->slot_count - 1;
	size_t i = home_of(tally, key);

	while (tally->slots[i].count && tally->slots[i].key != key)
		i = (i + 1) & mask;
	return &tally->slots[i];
}

static bool grow(struct op_tally *tally)
{
	struct op_tally larger = {
		.slot_count = tally->slot_count ? tally->slot_count * 2 : 4,
		.count = tally->count,
	};

	larger.slots = calloc(larger.slot_count, sizeof(*larger.slots));
	if (!larger.slots)
		return false;
	for (size_t i = 0; i < tally->slot_count; i++)
		if (tally->slots[i].count)
			*find(&larger, tally->slots[i].key) = tally->slots[i];
	free(tally->slots);
	*tally = larger;
	return true;
}

static bool has_room(const struct op_tally *tally, size_t more)
{
	return (tally->count + more - 1) * 4 < tally->slot_count * 3;
}

bool op_tally_expect(struct op_tally *tally, uint64_t key, size_t more)
{
	while (!has_room(tally, more))
		if (!grow(tally))
			return false;
	__builtin_prefetch(&tally->slots[home_of(tally, key)]);
	return true;
}

static inline bool add(struct op_tally *tally, uint64_t key, uint64_t count)
{
	if (!count)
		return true;
	if (!has_room(tally, 1) && !grow(tally))
		return false;

	struct op_count *slot = find(tally, key);
	tally->count += !slot->count;
	slot->key = key;
	slot->count = op_add_saturating(slot->count, count);
	return true;
}

bool op_tally_add(struct op_tally *tally, uint64_t key, uint64_t count)
{
	return add(tally, key, count);
}

bool op_tally_add_many(struct op_tally *tally, const struct op_count *counts,
		       size_t n)
{
	for (size_t i = 0; i < n + LOOKAHEAD; i++) {
		if (i < n && tally->slots)
			__builtin_prefetch(
				&tally->slots[home_of(tally, counts[i].key)]);
		if (i >= LOOKAHEAD && !add(tally, counts[i - LOOKAHEAD].key,
					   counts[i - LOOKAHEAD].count))
			return false;
	}
	return true;
}

/* The keys come by their hashes, and would pile up in a table that fills. */
bool op_tally_add_all(struct op_tally *tally, const struct op_tally *other)
{
	while (other->count && !has_room(tally, other->count))
		if (!grow(tally))
			return false;
	return op_tally_add_many(tally, other->slots, other->slot_count);
}

uint64_t op_tally_get(const struct op_tally *tally, uint64_t key)
{
	return tally->count ? find(tally, key)->count : 0;
}

static void insertion_sort(struct op_count *counts, size_t n)
{
	for (size_t i = 1; i < n; i++) {
		struct op_count moving = counts[i];
		size_t j = i;

		for (; j && counts[j - 1].key > moving.key; j--)
			counts[j] = counts[j - 1];
		counts[j] = moving;
	}
}

/* One stable pass of a radix sort, by the byte of the key at bit @shift. */
static void sort_by_byte(const struct op_count *from, struct op_count *to,
			 size_t n, int shift)
{
	size_t starts[257] = { 0 };

	for (size_t i = 0; i < n; i++)
		starts[(from[i].key >> shift & 255) + 1]++;
	for (size_t i = 1; i < 256; i++)
		starts[i] += starts[i - 1];
	for (size_t i = 0; i < n; i++)
		to[starts[from[i].key >> shift & 255]++] = from[i];
}

/* Keys are offsets, which differ in few bytes: qsort() is many times slower. */
static bool radix_sort(struct op_count *counts, size_t n)
{
	OP_AUTO(free) struct op_count *spare = calloc(n, sizeof(*spare));
	if (!spare)
		return false;

	uint64_t differing = 0;
	for (size_t i = 1; i < n; i++)
		differing |= counts[i].key ^ counts[0].key;

	struct op_count *sides[2] = { counts, spare };
	int side = 0;
	for (int shift = 0; shift < 64; shift += 8) {
		if (differing >> shift & 255) {
			sort_by_byte(sides[side], sides[!side], n, shift);
			side = !side;
		}
	}
	if (side)
		memcpy(counts, spare, n * sizeof(*counts));
	return true;
}

struct op_count *op_tally_sorted(const struct op_tally *tally)
{
	OP_AUTO(free)
	struct op_count *counts = calloc(tally->count + 1, sizeof(*counts));
	if (!counts)
		return NULL;

	size_t n = 0;
	/* A free slot is overwritten: a branch would be mispredicted. */
	for (size_t i = 0; i < tally->slot_count; i++) {
		counts[n] = tally->slots[i];
		n += tally->slots[i].count != 0;
	}
	if (n <= 48)
		insertion_sort(counts, n);
	else if (!radix_sort(counts, n))
		return NULL;
	return OP_MOVE(counts);
}

void op_tally_release(struct op_tally *tally)
{
	free(tally->slots);
	*tally = (struct op_tally){ 0 };
}
