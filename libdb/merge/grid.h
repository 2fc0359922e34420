/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The coarser spans of a merge. A flush goes whole to the cell that has its
 * middle, as it does to a window, and takes the finer spans of its stacks
 * along.
 */
#ifndef LIBDB_MERGE_GRID_H
#define LIBDB_MERGE_GRID_H

#include "libdb/session.h"
#include "libutil/map.h"

struct odb_boundary {
	uint64_t time_ms;
};

struct odb_flush {
	uint64_t start_ms, end_ms;
	const struct odb_span *cell; /* NULL if it is too long for one */
};

/** The spans of one segment's flat samples. All zero is the empty list. */
struct odb_flushes {
	struct odb_flush *at;
	size_t count, room;
};

struct odb_grid {
	uint64_t grain_ms;
	OP_VEC(struct odb_boundary) boundaries; /* no cell lies across one */
	struct op_map cells;
	uint64_t recorded_ms, end_ms; /* the sum and the end of the flushes */
};

/** Note the span of flat samples. False without memory. */
OP_MUST_CHECK bool odb_flushes_add(struct odb_flushes *flushes,
				   const struct odb_group *group);

/** Make a boundary of each mark. False without memory. */
OP_MUST_CHECK bool odb_grid_add_marks(struct odb_grid *grid,
				      const struct odb_tables *tables);

/** Give each a cell, once all boundaries are known. False without memory. */
OP_MUST_CHECK bool odb_grid_place(struct odb_grid *grid,
				  struct odb_flushes *flushes);

/** The span that @group gets, once all flushes are placed. */
struct odb_span odb_grid_span(const struct odb_flushes *flushes,
			      const struct odb_group *group);

void odb_grid_release(struct odb_grid *grid);

#endif
