/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A hash table from byte strings to pointers. All zero is the empty one. */
#ifndef LIBUTIL_MAP_H
#define LIBUTIL_MAP_H

#include <stdbool.h>
#include <stdint.h>

#include "libutil/macros.h"

struct op_map_entry {
	struct op_map_entry *next;
	void *value;
	uint32_t hash, key_size;
	_Alignas(8) char key[]; /* a copy, followed by a NUL */
};

struct op_map {
	struct op_map_entry **buckets;
	size_t bucket_count, count;
};

/** The value under @key, or NULL. A struct used as a key has no padding. */
void *op_map_get(const struct op_map *map, const void *key, size_t key_size);

/** Store @value under @key, in place of any other. False without memory. */
OP_MUST_CHECK bool op_map_put(struct op_map *map, const void *key,
			      size_t key_size, void *value);

/**
 * The value under @key; if there is none, a new one of @value_size zero bytes,
 * to be released with free(). NULL without memory.
 */
void *op_map_ensure(struct op_map *map, const void *key, size_t key_size,
		    size_t value_size);

/** Take @key out, and return its value or NULL. */
void *op_map_remove(struct op_map *map, const void *key, size_t key_size);

/** The entry that follows @entry (NULL: the first) in no order, or NULL. */
struct op_map_entry *op_map_next(const struct op_map *map,
				 const struct op_map_entry *entry);

/** Visit each entry. The loop may remove the one in hand, but add none. */
#define op_map_for_each(entry, map)                                       \
	for (struct op_map_entry *entry = op_map_next(map, NULL), *next_; \
	     entry && (next_ = op_map_next(map, entry), true); entry = next_)

/** Empty @map, passing each value to @release unless that is NULL. */
void op_map_release(struct op_map *map, void (*release)(void *value));

#endif
