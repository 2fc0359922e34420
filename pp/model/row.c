/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/model/row.h"

bool pp_cells_add(struct pp_cells *cells, size_t column, uint64_t count)
{
	/* Most rows have one cell, and there may be a million rows. */
	if (!cells->at) {
		struct pp_cell *first = malloc(sizeof(*first));
		if (!first)
			return false;
		*first = (struct pp_cell){ .column = column };
		*cells = (struct pp_cells){ first, 1, 1 };
	}

	struct pp_cell *last = &cells->at[cells->count - 1];
	if (last->column == column) {
		last->count = op_add_saturating(last->count, count);
		return true;
	}
	return op_vec_push(cells, (struct pp_cell){ column, count });
}

uint64_t pp_cells_get(const struct pp_cells *cells, size_t column)
{
	size_t i = op_vec_first_from(cells, column, column);

	return i < cells->count && cells->at[i].column == column ?
		       cells->at[i].count :
		       0;
}

double pp_cells_rank(const struct pp_cells *cells,
		     const struct pp_profile *profile)
{
	double rank = 0;

	op_vec_for_each(cell, cells)
		rank += cell->count * profile->columns.at[cell->column]->weight;
	return rank;
}

void pp_rows_rank(struct pp_rows *rows, const struct pp_profile *profile)
{
	op_vec_for_each(row, rows)
		row->rank = pp_cells_rank(pp_row_counts(row), profile);
}

double pp_percent(uint64_t part, uint64_t whole)
{
	return whole ? 100.0 * part / whole : 0;
}

void pp_rows_add_up(const struct pp_rows *rows, uint64_t *sums)
{
	op_vec_for_each(row, rows)
		op_vec_for_each(cell, &row->cells)
			sums[cell->column] = op_add_saturating(
				sums[cell->column], cell->count);
}

bool pp_rows_sum(const struct pp_rows *rows, struct pp_cells *sum)
{
	OP_AUTO(op_tally_release) struct op_tally sums = { 0 };

	op_vec_for_each(row, rows)
		op_vec_for_each(cell, &row->cells)
			if (!op_tally_add(&sums, cell->column, cell->count))
				return false;

	OP_AUTO(free) struct op_count *sorted = op_tally_sorted(&sums);
	for (size_t i = 0; sorted && i < sums.count; i++)
		if (!pp_cells_add(sum, sorted[i].key, sorted[i].count))
			return false;
	return sorted;
}

void pp_rows_filter(struct pp_rows *rows,
		    bool (*keep)(const struct pp_row *row, const void *context),
		    const void *context)
{
	size_t kept = 0;

	op_vec_for_each(row, rows) {
		if (keep(row, context))
			rows->at[kept++] = *row;
		else
			pp_row_release(row);
	}
	rows->count = kept;
}

void pp_row_release(struct pp_row *row)
{
	op_vec_release(&row->cells);
	op_vec_release(&row->before);
	op_vec_release(&row->total);
	op_vec_release(&row->callers_sum);
	op_vec_release(&row->callees_sum);
	pp_rows_release(&row->children);
	pp_rows_release(&row->callers);
	pp_rows_release(&row->callees);
}

void pp_rows_release(struct pp_rows *rows)
{
	op_vec_for_each(row, rows)
		pp_row_release(row);
	op_vec_release(rows);
}
