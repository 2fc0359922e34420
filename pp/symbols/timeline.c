/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/symbols/timeline.h"

#include <string.h>

#include "libutil/map.h"

/* An address under more entries than this stays unnamed. */
#define SEARCH_MAX 4096

static bool add_entry(void *context, const struct odb_code *code)
{
	struct pp_timeline *timeline = context;
	struct pp_timeline_entry entry = { *code, timeline->entries.count, 0 };

	if (code->kind == ODB_CODE_CUT &&
	    (!timeline->cut || code->after_ms < timeline->cut_ms)) {
		timeline->cut = true;
		timeline->cut_ms = code->after_ms;
	}
	return code->kind >= ODB_CODE_CUT ||
	       op_vec_push(&timeline->entries, entry);
}

/* Give the code that has moved the name that it was last loaded under. */
static bool name_arrivals(struct pp_timeline *timeline)
{
	struct op_map loads = { 0 };
	bool ok = true;

	op_vec_for_each(entry, &timeline->entries) {
		struct odb_code *code = &entry->code;
		const struct odb_code *load =
			code->kind == ODB_CODE_ARRIVED ?
				op_map_get(&loads, &code->index,
					   sizeof(code->index)) :
				NULL;

		if (load) {
			code->name = load->name;
			code->name_size = load->name_size;
		} else if (code->kind == ODB_CODE_LOADED) {
			ok = ok && op_map_put(&loads, &code->index,
					      sizeof(code->index), code);
		}
	}
	op_map_release(&loads, NULL);
	return ok;
}

static int by_address(const void *left, const void *right)
{
	const struct pp_timeline_entry *a = left, *b = right;

	return OP_COMPARE(a->code.address, b->code.address);
}

struct op_error *pp_timeline_read(struct pp_timeline *timeline,
				  struct odb_cursor file)
{
	struct op_error *err = odb_generated_read(file, add_entry, timeline);
	uint64_t reach = 0;

	if (!err && !name_arrivals(timeline))
		err = op_error_nomem();
	if (err)
		op_vec_release(&timeline->entries);
	op_vec_sort(&timeline->entries, by_address);
	op_vec_for_each(entry, &timeline->entries) {
		reach = OP_MAX(reach, entry->code.address + entry->code.size);
		entry->reach = reach;
	}
	return err;
}

/* The entries of one format that cover an address. */
struct claims {
	const struct pp_timeline_entry *at[SEARCH_MAX];
	size_t count;
	bool dumped;
};

static size_t count_up_to(const struct pp_timeline *timeline, uint64_t address)
{
	size_t low = 0, high = timeline->entries.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (timeline->entries.at[middle].code.address <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* A jitdump has times, so it overrules a perf map. False if too many. */
static bool gather(const struct pp_timeline *timeline, uint64_t address,
		   struct claims *claims)
{
	const struct pp_timeline_entry *all = timeline->entries.at;
	size_t first = count_up_to(timeline, address);

	claims->count = 0;
	claims->dumped = false;
	for (size_t i = first; i-- && all[i].reach > address;) {
		bool dumped = all[i].code.kind != ODB_CODE_LISTED;

		if (first - i > SEARCH_MAX)
			return false;
		if (address - all[i].code.address >= all[i].code.size)
			continue;
		if (dumped && !claims->dumped) {
			claims->dumped = true;
			claims->count = 0;
		}
		if (dumped == claims->dumped)
			claims->at[claims->count++] = &all[i];
	}
	return true;
}

/* The order of the last claim that was surely made by @time_ms; or 0. */
static size_t settled_by(const struct claims *claims, uint64_t time_ms)
{
	size_t order = 0;

	for (size_t i = 0; i < claims->count; i++)
		if (claims->at[i]->code.by_ms <= time_ms)
			order = OP_MAX(order, claims->at[i]->order);
	return order;
}

static bool same_name(const struct odb_code *a, const struct odb_code *b)
{
	return a->name_size == b->name_size &&
	       memcmp(a->name, b->name, a->name_size) == 0;
}

/* What the claims from @order on that can be older than @end_ms agree on. */
static const struct odb_code *agreed(const struct claims *claims, size_t order,
				     uint64_t end_ms, bool *contested)
{
	const struct odb_code *found = NULL;

	for (size_t i = 0; i < claims->count; i++) {
		const struct odb_code *code = &claims->at[i]->code;

		if (claims->at[i]->order < order || code->after_ms >= end_ms ||
		    code->kind == ODB_CODE_LEFT)
			continue;
		if (found && !same_name(found, code)) {
			*contested = true;
			return NULL;
		}
		found = code;
	}
	return found;
}

const struct odb_code *pp_timeline_find(const struct pp_timeline *timeline,
					uint64_t address, uint64_t start_ms,
					uint64_t end_ms, bool *contested)
{
	struct claims claims;

	*contested = false;
	if (timeline->cut && end_ms > timeline->cut_ms)
		return NULL;
	*contested = !gather(timeline, address, &claims);
	if (*contested)
		return NULL;

	const struct odb_code *code = agreed(
		&claims, settled_by(&claims, start_ms), end_ms, contested);
	/* A perf map may list code long after it has run. */
	if (!code && !*contested && !claims.dumped)
		code = agreed(&claims, 0, UINT64_MAX, contested);
	return code && code->name_size ? code : NULL;
}
