/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A row of a report: whose samples they are, and how many in each column. */
#ifndef PP_MODEL_ROW_H
#define PP_MODEL_ROW_H

#include "pp/model/profile.h"

struct pp_cell {
	size_t column; /* its index */
	uint64_t count;
};

/** Sparse: by ascending column, without the empty ones. */
struct pp_cells {
	struct pp_cell *at;
	size_t count, room;
};

struct pp_rows {
	struct pp_row *at;
	size_t count, room;
};

/** In a difference, the sides that have a row. */
enum pp_presence {
	PP_IN_BOTH,
	PP_ONLY_FIRST, /* it has vanished, and its cells are empty */
	PP_ONLY_SECOND,
};

struct pp_row {
	struct pp_image *application, *image;
	struct pp_symbol *symbol; /* NULL in a summary */
	const struct pp_place *place; /* only in a row of details */
	const char *instruction; /* at @place, in an assembly listing */
	const char *source; /* the text of its line, in annotated source */
	struct pp_cells cells;
	double rank; /* see pp_cells_rank(); it sorts before the counts */
	struct pp_rows children; /* the parts that it is made of, if shown */
	/* In a call graph, in the order shown. The callees include itself. */
	struct pp_rows callers, callees;
	struct pp_cells callers_sum, callees_sum; /* before the threshold */
	bool self; /* the callee that stands for its parent's own samples */
	/* In a call tree, whose rows come in depth-first order: */
	struct pp_cells total; /* @cells, and the samples of its callees */
	uint32_t depth, node;
	uint32_t parent; /* the index of its row plus 1, or 0 */
	/* In a difference; @cells are the second side's. */
	enum pp_presence presence;
	struct pp_cells before;
};

/** Add to @column; none after it has a count yet. False without memory. */
OP_MUST_CHECK bool pp_cells_add(struct pp_cells *cells, size_t column,
				uint64_t count);

uint64_t pp_cells_get(const struct pp_cells *cells, size_t column);

/** What @cells weigh, where @profile has both running and waiting; else 0. */
double pp_cells_rank(const struct pp_cells *cells,
		     const struct pp_profile *profile);

/** Set the rank of each of @rows by the counts that it shows. */
void pp_rows_rank(struct pp_rows *rows, const struct pp_profile *profile);

/** 0 if @whole is. */
double pp_percent(uint64_t part, uint64_t whole);

/** The counts that @row shows and is sorted by: if it has vanished, the old. */
static inline const struct pp_cells *pp_row_counts(const struct pp_row *row)
{
	return row->presence == PP_ONLY_FIRST ? &row->before : &row->cells;
}

/** Add the cells of @rows to @sums, by column. */
void pp_rows_add_up(const struct pp_rows *rows, uint64_t *sums);

/** Likewise, into the empty @sum. False without memory. */
OP_MUST_CHECK bool pp_rows_sum(const struct pp_rows *rows,
			       struct pp_cells *sum);

/** Release the rows that @keep refuses. The others stay in order. */
void pp_rows_filter(struct pp_rows *rows,
		    bool (*keep)(const struct pp_row *row, const void *context),
		    const void *context);

void pp_row_release(struct pp_row *row);
void pp_rows_release(struct pp_rows *rows);
OP_DEFINE_AUTO_VALUE(struct pp_rows, pp_rows_release)

#endif
