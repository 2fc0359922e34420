/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "libdb/merge/grid.h"

#include "libdb/plan.h"

static int by_time(const void *left, const void *right)
{
	const struct odb_flush *a = left, *b = right;

	return OP_COMPARE(a->start_ms, b->start_ms) ?:
		       OP_COMPARE(a->end_ms, b->end_ms);
}

/* Spans that overlap cannot be told apart by a time, and so become one. */
static void unite(struct odb_flushes *flushes)
{
	size_t kept = 0;

	op_vec_sort(flushes, by_time);
	op_vec_for_each(flush, flushes) {
		struct odb_flush *last = &flushes->at[kept ? kept - 1 : 0];

		if (kept && (flush->start_ms < last->end_ms ||
			     flush->start_ms == last->start_ms))
			last->end_ms = OP_MAX(last->end_ms, flush->end_ms);
		else
			flushes->at[kept++] = *flush;
	}
	flushes->count = kept;
}

bool odb_flushes_add(struct odb_flushes *flushes, const struct odb_group *group)
{
	const struct odb_flush flush = { .start_ms = group->start_ms,
					 .end_ms = group->end_ms };

	if (flushes->count &&
	    !by_time(&flushes->at[flushes->count - 1], &flush))
		return true;
	/* Each image repeats them. */
	if (flushes->count == flushes->room) {
		unite(flushes);
		if (!op_vec_reserve(flushes, 2 * flushes->count))
			return false;
	}
	return op_vec_push(flushes, flush);
}

static uint64_t middle_of(uint64_t start_ms, uint64_t end_ms)
{
	return start_ms + (end_ms - start_ms) / 2;
}

static bool place(struct odb_grid *grid, struct odb_flush *flush)
{
	uint64_t middle = middle_of(flush->start_ms, flush->end_ms);
	const uint64_t key[] = { middle - middle % grid->grain_ms,
				 op_vec_first_from(&grid->boundaries, time_ms,
						   middle + 1) };
	struct odb_span *cell =
		op_map_ensure(&grid->cells, key, sizeof(key), sizeof(*cell));
	if (!cell)
		return false;

	if (!cell->end_ms || flush->start_ms < cell->start_ms)
		cell->start_ms = flush->start_ms;
	cell->end_ms = OP_MAX(cell->end_ms, flush->end_ms);
	/* No span is longer than an hour, even by half a flush. */
	if (cell->end_ms - cell->start_ms > ODB_HOUR_MS) {
		cell->start_ms = OP_MAX(cell->start_ms, key[0]);
		cell->end_ms =
			OP_MIN(cell->end_ms,
			       op_add_saturating(key[0], grid->grain_ms));
	}
	flush->cell = cell;
	return true;
}

bool odb_grid_add_marks(struct odb_grid *grid, const struct odb_tables *tables)
{
	op_vec_for_each(mark, &tables->marks)
		if (!op_vec_push(&grid->boundaries,
				 (struct odb_boundary){ (*mark)->time_ms }))
			return false;
	return true;
}

static int by_boundary(const void *a, const void *b)
{
	return OP_COMPARE(((const struct odb_boundary *)a)->time_ms,
			  ((const struct odb_boundary *)b)->time_ms);
}

bool odb_grid_place(struct odb_grid *grid, struct odb_flushes *flushes)
{
	op_vec_sort(&grid->boundaries, by_boundary);
	unite(flushes);
	op_vec_for_each(flush, flushes) {
		uint64_t length_ms = flush->end_ms - flush->start_ms;

		grid->recorded_ms += length_ms;
		grid->end_ms = OP_MAX(grid->end_ms, flush->end_ms);
		if (length_ms <= grid->grain_ms && !place(grid, flush))
			return false;
	}
	return true;
}

struct odb_span odb_grid_span(const struct odb_flushes *flushes,
			      const struct odb_group *group)
{
	uint64_t middle = middle_of(group->start_ms, group->end_ms);
	size_t after = op_vec_first_from(flushes, start_ms, middle + 1);
	const struct odb_flush *flush = after ? &flushes->at[after - 1] : NULL;

	if (flush && flush->cell && middle <= flush->end_ms)
		return *flush->cell;
	return (struct odb_span){ group->start_ms, group->end_ms };
}

void odb_grid_release(struct odb_grid *grid)
{
	op_vec_release(&grid->boundaries);
	op_map_release(&grid->cells, free);
}
