/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "libutil/map.h"

#include <string.h>
#include <xxhash.h>

static uint32_t hash_key(const void *key, size_t key_size)
{
	return (uint32_t)XXH3_64bits(key, key_size);
}

/* The link that holds @key, or the empty one that ends its chain. */
static struct op_map_entry **find(const struct op_map *map, uint32_t hash,
				  const void *key, size_t key_size)
{
	struct op_map_entry **link =
		&map->buckets[hash & (map->bucket_count - 1)];

	while (*link &&
	       ((*link)->hash != hash || (*link)->key_size != key_size ||
		memcmp((*link)->key, key, key_size) != 0))
		link = &(*link)->next;
	return link;
}

static bool grow(struct op_map *map)
{
	size_t count = map->bucket_count ? map->bucket_count * 2 : 16;
	struct op_map_entry **buckets = calloc(count, sizeof(void *));
	if (!buckets)
		return false;

	op_map_for_each(entry, map) {
		struct op_map_entry **head =
			&buckets[entry->hash & (count - 1)];

		entry->next = *head;
		*head = entry;
	}
	free(map->buckets);
	map->buckets = buckets;
	map->bucket_count = count;
	return true;
}

void *op_map_get(const struct op_map *map, const void *key, size_t key_size)
{
	if (!map->count)
		return NULL;

	const struct op_map_entry *entry =
		*find(map, hash_key(key, key_size), key, key_size);
	return entry ? entry->value : NULL;
}

bool op_map_put(struct op_map *map, const void *key, size_t key_size,
		void *value)
{
	if (map->count >= map->bucket_count && !grow(map))
		return false;

	uint32_t hash = hash_key(key, key_size);
	struct op_map_entry **link = find(map, hash, key, key_size);
	if (!*link) {
		*link = calloc(1, sizeof(**link) + key_size + 1);
		if (!*link)
			return false;
		(*link)->hash = hash;
		(*link)->key_size = key_size;
		memcpy((*link)->key, key, key_size);
		map->count++;
	}
	(*link)->value = value;
	return true;
}

void *op_map_ensure(struct op_map *map, const void *key, size_t key_size,
		    size_t value_size)
{
	void *value = op_map_get(map, key, key_size);
	if (value)
		return value;

	value = calloc(1, value_size);
	if (value && op_map_put(map, key, key_size, value))
		return value;
	free(value);
	return NULL;
}

void *op_map_remove(struct op_map *map, const void *key, size_t key_size)
{
	if (!map->count)
		return NULL;

	struct op_map_entry **link =
		find(map, hash_key(key, key_size), key, key_size);
	OP_AUTO(free) struct op_map_entry *entry = *link;
	if (!entry)
		return NULL;
	*link = entry->next;
	map->count--;
	return entry->value;
}

struct op_map_entry *op_map_next(const struct op_map *map,
				 const struct op_map_entry *entry)
{
	if (entry && entry->next)
		return entry->next;

	size_t i = entry ? (entry->hash & (map->bucket_count - 1)) + 1 : 0;
	for (; i < map->bucket_count; i++)
		if (map->buckets[i])
			return map->buckets[i];
	return NULL;
}

void op_map_release(struct op_map *map, void (*release)(void *value))
{
	op_map_for_each(entry, map) {
		if (release)
			release(entry->value);
		free(entry);
	}
	free(map->buckets);
	*map = (struct op_map){ 0 };
}
