/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "daemon/maps/space.h"

#include <string.h>

struct opd_mapping opd_mapping_copy(const struct opd_mapping *mapping)
{
	if (mapping->image)
		opd_image_hold(mapping->image);
	opd_file_hold(mapping->file);
	return *mapping;
}

void opd_mapping_release(struct opd_mapping *mapping)
{
	opd_image_put(mapping->image);
	opd_file_put(mapping->file);
	*mapping = (struct opd_mapping){ 0 };
}

struct opd_space *opd_space_share(struct opd_space *space)
{
	if (space)
		space->references++;
	return space;
}

void opd_space_clear(struct opd_space **space)
{
	struct opd_space *old = OP_MOVE(*space);

	if (!old || --old->references)
		return;
	op_vec_for_each(mapping, &old->mappings)
		opd_mapping_release(mapping);
	op_vec_release(&old->mappings);
	free(old);
}

/* Make *@space the caller's alone, with room for @more mappings. */
static bool make_writable(struct opd_space **space, size_t more)
{
	struct opd_space *old = *space;
	size_t count = old ? old->mappings.count : 0;

	if (old && old->references == 1)
		return op_vec_reserve(&old->mappings, count + more);

	OP_AUTO(free) struct opd_space *own = calloc(1, sizeof(*own));
	if (!own || !op_vec_reserve(&own->mappings, count + more) ||
	    !own->mappings.at)
		return false;
	for (size_t i = 0; i < count; i++)
		own->mappings.at[i] = opd_mapping_copy(&old->mappings.at[i]);
	own->mappings.count = count;
	own->references = 1;
	opd_space_clear(space);
	*space = OP_MOVE(own);
	return true;
}

/* The index of the first mapping that ends after @address. */
static size_t first_after(const struct opd_space *space, uint64_t address)
{
	size_t low = 0, high = space->mappings.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (space->mappings.at[middle].end <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static struct opd_mapping copy_part(const struct opd_mapping *mapping,
				    uint64_t start, uint64_t end)
{
	struct opd_mapping part = opd_mapping_copy(mapping);

	part.offset += start - part.start;
	part.start = start;
	part.end = end;
	return part;
}

static void replace(struct opd_space *space, const struct opd_mapping *mapping)
{
	struct opd_mapping *all = space->mappings.at, parts[3];
	size_t first = first_after(space, mapping->start), end = first;
	size_t count = 0;

	while (end < space->mappings.count && all[end].start < mapping->end)
		end++;

	if (first < end && all[first].start < mapping->start)
		parts[count++] = copy_part(&all[first], all[first].start,
					   mapping->start);
	parts[count++] = opd_mapping_copy(mapping);
	if (first < end && all[end - 1].end > mapping->end)
		parts[count++] = copy_part(&all[end - 1], mapping->end,
					   all[end - 1].end);

	for (size_t i = first; i < end; i++)
		opd_mapping_release(&all[i]);
	memmove(all + first + count, all + end,
		(space->mappings.count - end) * sizeof(*all));
	memcpy(all + first, parts, count * sizeof(*all));
	space->mappings.count += count - (end - first);
	space->last_found = first;
}

void opd_space_insert(struct opd_space **space,
		      const struct opd_mapping *mapping)
{
	if (mapping->start >= mapping->end)
		return;
	if (make_writable(space, 2))
		replace(*space, mapping);
	else
		opd_space_clear(space);
}

struct opd_mapping *opd_space_find(struct opd_space *space, uint64_t address)
{
	if (!space)
		return NULL;

	struct opd_mapping *last = &space->mappings.at[space->last_found];
	if (address >= last->start && address < last->end)
		return last;

	size_t i = first_after(space, address);
	if (i == space->mappings.count || address < space->mappings.at[i].start)
		return NULL;
	space->last_found = i;
	return &space->mappings.at[i];
}
