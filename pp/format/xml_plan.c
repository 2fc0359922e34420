/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/format/xml_plan.h"

#include <string.h>

/* Images that share a name must not interleave. */
static int compare_images(const struct pp_image *a, const struct pp_image *b,
			  const struct pp_view *view)
{
	if (a == b)
		return 0;

	int order = strcmp(pp_image_name(a, view->long_filenames),
			   pp_image_name(b, view->long_filenames));
	if (!order)
		order = strcmp(a->record->path, b->record->path);
	return order ?: OP_COMPARE(a->index, b->index);
}

static int compare_symbols(const struct pp_row *a, const struct pp_row *b,
			   const struct pp_view *view)
{
	int order = OP_COMPARE(pp_cells_get(&b->cells, 0),
			       pp_cells_get(&a->cells, 0));
	if (!order)
		order = strcmp(pp_symbol_shown(a->symbol, view->demangle),
			       pp_symbol_shown(b->symbol, view->demangle));
	return order ?: OP_COMPARE(a->symbol->address, b->symbol->address);
}

static int compare_rows(const void *left, const void *right, void *context)
{
	const struct pp_row *a = *(const struct pp_row *const *)left;
	const struct pp_row *b = *(const struct pp_row *const *)right;
	const struct pp_view *view = context;
	int order = compare_images(a->application, b->application, view);

	if (!order)
		order = compare_images(a->image, b->image, view);
	if (!order)
		order = compare_symbols(a, b, view);
	return view->reverse ? -order : order;
}

static bool sort_rows(const struct pp_report *report, struct pp_xml_rows *rows)
{
	op_vec_for_each(row, &report->rows)
		if (!op_vec_push(rows, row))
			return false;
	if (rows->at)
		qsort_r(rows->at, rows->count, sizeof(void *), compare_rows,
			(void *)report->view);
	return true;
}

static int compare_events(const struct pp_column *a, const struct pp_column *b)
{
	struct pp_column other_event = *a;

	other_event.event = b->event;
	other_event.unit_mask = b->unit_mask;
	return pp_column_compare(a, &other_event);
}

static int compare_classes(const struct pp_column *a, const struct pp_column *b)
{
	return OP_COMPARE(a->cpu, b->cpu) ?: compare_events(a, b);
}

typedef int column_order(const struct pp_column *, const struct pp_column *);

/* Where @column is in the sorted @set, or where it belongs. */
static size_t position(const struct pp_xml_columns *set,
		       const struct pp_column *column, column_order *compare)
{
	size_t at = 0;

	while (at < set->count && compare(set->at[at], column) < 0)
		at++;
	return at;
}

static bool add_to_set(struct pp_xml_columns *set,
		       const struct pp_column *column, column_order *compare)
{
	size_t at = position(set, column, compare);

	if (at < set->count && compare(set->at[at], column) == 0)
		return true;
	if (!op_vec_push(set, column))
		return false;
	for (size_t i = set->count - 1; i > at; i--)
		set->at[i] = set->at[i - 1];
	set->at[at] = column;
	return true;
}

size_t pp_xml_event_of(const struct pp_xml_plan *plan,
		       const struct pp_column *column)
{
	return position(&plan->events, column, compare_events);
}

static bool classify(const struct pp_profile *profile, struct pp_xml_plan *plan)
{
	op_vec_for_each(column, &profile->columns)
		if (!add_to_set(&plan->events, *column, compare_events) ||
		    !add_to_set(&plan->classes, *column, compare_classes))
			return false;
	op_vec_for_each(column, &profile->columns)
		plan->class_of[(*column)->index] =
			position(&plan->classes, *column, compare_classes);
	return true;
}

static int compare_by_thread(const void *left, const void *right)
{
	const struct pp_column *a = *(const struct pp_column *const *)left;
	const struct pp_column *b = *(const struct pp_column *const *)right;

	if (a->tgid != b->tgid)
		return OP_COMPARE(a->tgid, b->tgid);
	return OP_COMPARE(a->tid, b->tid) ?: OP_COMPARE(a->index, b->index);
}

/* Columns come in the order of their threads. */
static bool add_to_thread(struct pp_xml_plan *plan,
			  const struct pp_column *column)
{
	struct pp_xml_thread next = { .tgid = column->tgid,
				      .tid = column->tid };
	size_t count = plan->threads.count;
	bool known = count && plan->threads.at[count - 1].tgid == next.tgid &&
		     plan->threads.at[count - 1].tid == next.tid;

	plan->by_thread |= next.tgid != PP_ALL || next.tid != PP_ALL;
	if (!known && !op_vec_push(&plan->threads, next))
		return false;
	return op_vec_push(&plan->threads.at[plan->threads.count - 1].columns,
			   column);
}

static bool find_threads(const struct pp_profile *profile,
			 struct pp_xml_plan *plan, size_t *thread_of)
{
	OP_AUTO(op_vec_release) struct pp_xml_columns columns = { 0 };

	op_vec_for_each(column, &profile->columns)
		if (!op_vec_push(&columns, *column))
			return false;
	op_vec_sort(&columns, compare_by_thread);
	op_vec_for_each(column, &columns) {
		if (!add_to_thread(plan, *column))
			return false;
		thread_of[(*column)->index] = plan->threads.count - 1;
	}
	return true;
}

/* Give @row to each thread that has one of @cells. */
static bool deal_cells(struct pp_xml_plan *plan, const size_t *thread_of,
		       const struct pp_row *row, const struct pp_cells *cells)
{
	op_vec_for_each(cell, cells) {
		struct pp_xml_rows *rows =
			&plan->threads.at[thread_of[cell->column]].rows;

		if ((!rows->count || rows->at[rows->count - 1] != row) &&
		    !op_vec_push(rows, row))
			return false;
	}
	return true;
}

static bool deal_row(struct pp_xml_plan *plan, const size_t *thread_of,
		     const struct pp_row *row)
{
	op_vec_for_each(arc, &row->callers)
		if (!deal_cells(plan, thread_of, row, &arc->cells))
			return false;
	op_vec_for_each(arc, &row->callees)
		if (!deal_cells(plan, thread_of, row, &arc->cells))
			return false;
	return deal_cells(plan, thread_of, row, &row->cells);
}

struct op_error *pp_xml_plan_make(const struct pp_report *report,
				  struct pp_xml_plan *plan)
{
	const struct pp_profile *profile = report->profile;
	size_t columns = profile->columns.count;
	OP_AUTO(free) size_t *thread_of = calloc(columns, sizeof(*thread_of));

	plan->class_of = calloc(columns, sizeof(*plan->class_of));
	if (!thread_of || !plan->class_of || !sort_rows(report, &plan->rows) ||
	    !classify(profile, plan) || !find_threads(profile, plan, thread_of))
		return op_error_nomem();
	op_vec_for_each(row, &plan->rows)
		if (!deal_row(plan, thread_of, *row))
			return op_error_nomem();
	return NULL;
}

bool pp_xml_thread_has(const struct pp_xml_thread *thread,
		       const struct pp_row *row)
{
	op_vec_for_each(column, &thread->columns)
		if (pp_cells_get(&row->cells, (*column)->index))
			return true;
	return false;
}

void pp_xml_plan_release(struct pp_xml_plan *plan)
{
	op_vec_for_each(thread, &plan->threads) {
		op_vec_release(&thread->columns);
		op_vec_release(&thread->rows);
	}
	op_vec_release(&plan->threads);
	op_vec_release(&plan->rows);
	op_vec_release(&plan->events);
	op_vec_release(&plan->classes);
	free(OP_MOVE(plan->class_of));
}
