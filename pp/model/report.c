/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/model/report.h"

#include "pp/model/sort.h"
#include "pp/model/totals.h"

/* A symbol may reach it in any column; an application, only in the first. */
static bool reaches_threshold(const struct pp_report *report,
			      const struct pp_row *row)
{
	op_vec_for_each(cell, &row->cells) {
		uint64_t total = report->totals[cell->column];

		if ((row->symbol || cell->column == 0) &&
		    pp_percent(cell->count, total) >= report->view->threshold)
			return true;
	}
	return report->view->threshold == 0;
}

static void apply_threshold(struct pp_report *report)
{
	size_t kept = 0;

	op_vec_for_each(row, &report->rows) {
		if (reaches_threshold(report, row))
			report->rows.at[kept++] = *row;
		else
			pp_row_release(row);
	}
	report->rows.count = kept;
}

static void arrange_children(struct pp_row *row, const struct pp_view *view)
{
	if (row->children.count == 1 &&
	    row->children.at[0].image == row->application)
		pp_rows_release(&row->children);
	pp_rows_sort(&row->children, view);
}

/* NULL without memory. */
static uint64_t *sum_columns(const struct pp_rows *rows, size_t columns)
{
	uint64_t *totals = calloc(columns, sizeof(*totals));

	if (!totals)
		return NULL;
	op_vec_for_each(row, rows)
		op_vec_for_each(cell, &row->cells)
			totals[cell->column] = op_add_saturating(
				totals[cell->column], cell->count);
	return totals;
}

struct op_error *pp_report_build(struct pp_report *report)
{
	const struct pp_view *view = report->view;

	OP_TRY(view->symbols ?
		       pp_total_by_symbol(report->profile, &report->rows) :
		       pp_total_by_application(report->profile, &report->rows));
	report->totals =
		sum_columns(&report->rows, report->profile->columns.count);
	if (!report->totals)
		return op_error_nomem();
	apply_threshold(report);
	pp_rows_sort(&report->rows, view);
	if (!view->symbols)
		op_vec_for_each(row, &report->rows)
			arrange_children(row, view);
	return NULL;
}

void pp_report_release(struct pp_report *report)
{
	pp_rows_release(&report->rows);
	free(OP_MOVE(report->totals));
	free(OP_MOVE(report->baseline_totals));
}
