/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/model/report.h"

#include <math.h>
#include <string.h>

#include "libutil/progress.h"
#include "pp/model/call_tree.h"
#include "pp/model/calls.h"
#include "pp/model/details.h"
#include "pp/model/pairing.h"
#include "pp/model/sort.h"
#include "pp/model/totals.h"

double pp_report_change(const struct pp_report *report,
			const struct pp_row *row, size_t column)
{
	double before = pp_percent(pp_cells_get(&row->before, column),
				   report->baseline_totals[column]);
	double after = pp_percent(pp_cells_get(&row->cells, column),
				  report->totals[column]);

	if (row->presence == PP_ONLY_FIRST)
		return -INFINITY;
	if (row->presence == PP_ONLY_SECOND || (before == 0 && after > 0))
		return INFINITY;
	return before > 0 ? 100 * (after - before) / before : 0;
}

static bool change_reaches_threshold(const struct pp_row *row,
				     const void *context)
{
	const struct pp_report *report = context;

	for (size_t i = 0; i < report->profile->columns.count; i++)
		if (fabs(pp_report_change(report, row, i)) >=
		    report->view->threshold)
			return true;
	return false;
}

/*
 * A symbol may reach it in any column; an application, only in those that rank
 * it.
 */
static bool share_reaches_threshold(const struct pp_row *row,
				    const void *context)
{
	const struct pp_report *report = context;

	op_vec_for_each(cell, &row->cells) {
		uint64_t total = report->totals[cell->column];

		if ((row->symbol || cell->column == 0 ||
		     report->profile->columns.at[cell->column]->weight > 0) &&
		    pp_percent(cell->count, total) >= report->view->threshold)
			return true;
	}
	return report->view->threshold == 0;
}

static void arrange_children(struct pp_row *row, const struct pp_report *report)
{
	if (row->children.count == 1 &&
	    row->children.at[0].image == row->application)
		pp_rows_release(&row->children);
	pp_rows_rank(&row->children, report->profile);
	pp_rows_sort(&row->children, report->view);
}

static bool is_shown(const struct pp_row *row, const void *view)
{
	return !row->symbol || pp_view_shows(view, row->symbol->name);
}

/* The rows of @profile that pass the lists of symbols, and their totals. */
static struct op_error *total(const struct pp_profile *profile,
			      const struct pp_view *view, struct pp_rows *rows,
			      uint64_t **totals)
{
	OP_TRY(view->symbols ? pp_total_by_symbol(profile, rows) :
			       pp_total_by_application(profile, rows));
	if (view->callgraph)
		OP_TRY(pp_calls_attach(profile, view, rows));
	pp_rows_filter(rows, is_shown, view);
	*totals = calloc(profile->columns.count, sizeof(**totals));
	if (!*totals)
		return op_error_nomem();
	pp_rows_add_up(rows, *totals);
	return NULL;
}

static struct op_error *add_baseline(struct pp_report *report)
{
	OP_AUTO(pp_rows_release) struct pp_rows rows = { 0 };

	OP_TRY(total(report->baseline, report->view, &rows,
		     &report->baseline_totals));
	return pp_rows_pair(&rows, &report->rows);
}

struct op_error *pp_report_build(struct pp_report *report)
{
	const struct pp_view *view = report->view;

	op_progress_stage("adding up");
	if (view->tree)
		return pp_call_tree_build(report);
	OP_TRY(total(report->profile, view, &report->rows, &report->totals));
	if (report->baseline)
		OP_TRY(add_baseline(report));
	pp_rows_filter(&report->rows,
		       report->baseline ? change_reaches_threshold :
					  share_reaches_threshold,
		       report);
	pp_rows_rank(&report->rows, report->profile);
	pp_rows_sort(&report->rows, view);
	if (!view->symbols)
		op_vec_for_each(row, &report->rows)
			arrange_children(row, report);
	return view->details ? pp_details_add(report->profile, &report->rows) :
			       NULL;
}

static bool has_symbol(const struct pp_profile *profile, const char *name)
{
	op_vec_for_each(image, &profile->images)
		op_vec_for_each(symbol, &(*image)->symbols)
			if (strcmp(symbol->name, name) == 0)
				return true;
	return false;
}

void pp_report_warn_of_absent_symbols(const struct pp_report *report,
				      const struct op_warnings *warnings)
{
	op_vec_for_each(name, &report->view->include_symbols)
		if (!has_symbol(report->profile, *name) &&
		    !(report->baseline && has_symbol(report->baseline, *name)))
			op_warn(warnings,
				op_error_new(
					0,
					"give exact names, as opreport -l --demangle=none shows them",
					"no sample is in a symbol '%s'",
					*name));
}

void pp_report_release(struct pp_report *report)
{
	pp_rows_release(&report->rows);
	free(OP_MOVE(report->totals));
	free(OP_MOVE(report->baseline_totals));
}
