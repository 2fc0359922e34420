/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/model/calls.h"

#include <string.h>

struct graph {
	struct pp_rows *rows;
	struct op_map blocks; /* the index of a row, by its owner */
};

static struct pp_row row_of(const struct pp_site *site)
{
	return (struct pp_row){
		.application = site->application,
		.image = site->image,
		.symbol = pp_site_symbol(site),
	};
}

/* 1 more than the index of the row like @row, or 0. NULL without memory. */
static size_t *number_of(struct graph *graph, const struct pp_row *row)
{
	const void *key[] = { row->application, row->symbol };

	return op_map_ensure(&graph->blocks, key, sizeof(key), sizeof(size_t));
}

/* NULL without memory. */
static struct pp_row *block_of(struct graph *graph, const struct pp_site *site)
{
	struct pp_row row = row_of(site);
	size_t *number = number_of(graph, &row);

	if (!number || (!*number && !op_vec_push(graph->rows, row)))
		return NULL;
	if (!*number)
		*number = graph->rows->count;
	return &graph->rows->at[*number - 1];
}

/* One direction of an arc: the row that is to be listed in a block. */
struct link {
	size_t block;
	bool callee;
	struct pp_image *application, *image;
	struct pp_symbol *symbol;
	struct pp_cell cell;
};

struct links {
	struct link *at;
	size_t count, room;
};

static bool add_link(struct graph *graph, struct links *links,
		     const struct pp_arc *arc, bool callee)
{
	const struct pp_site *own = callee ? &arc->caller : &arc->callee;
	if (!own->selected)
		return true;

	const struct pp_row *block = block_of(graph, own);
	struct pp_row other = row_of(callee ? &arc->callee : &arc->caller);
	return block &&
	       op_vec_push(links,
			   (struct link){ block - graph->rows->at,
					  callee,
					  other.application,
					  other.image,
					  other.symbol,
					  { arc->column->index, arc->count } });
}

/* Brings the links of one listed row together, with their columns in order. */
static int by_owner(const void *left, const void *right)
{
	const struct link *a = left, *b = right;

	return OP_COMPARE(a->application->index, b->application->index)	      ?:
		       OP_COMPARE((uintptr_t)a->symbol, (uintptr_t)b->symbol) ?:
		       OP_COMPARE(a->cell.column, b->cell.column);
}

static bool list_link(struct pp_row *block, const struct link *link)
{
	struct pp_rows *list = link->callee ? &block->callees : &block->callers;
	struct pp_row row = { .application = link->application,
			      .image = link->image,
			      .symbol = link->symbol };
	bool listed = list->count &&
		      list->at[list->count - 1].symbol == row.symbol &&
		      list->at[list->count - 1].application == row.application;

	if (!listed && !op_vec_push(list, row))
		return false;
	return pp_cells_add(&list->at[list->count - 1].cells, link->cell.column,
			    link->cell.count);
}

static bool list_arcs(struct graph *graph, const struct pp_arcs *arcs)
{
	OP_AUTO(op_vec_release) struct links links = { 0 };

	for (size_t i = 0; i < graph->rows->count; i++) {
		size_t *number = number_of(graph, &graph->rows->at[i]);

		if (!number)
			return false;
		*number = i + 1;
	}
	op_vec_for_each(arc, arcs)
		if (!add_link(graph, &links, arc, false) ||
		    !add_link(graph, &links, arc, true))
			return false;
	op_vec_sort(&links, by_owner);
	op_vec_for_each(link, &links)
		if (!list_link(&graph->rows->at[link->block], link))
			return false;
	return true;
}

static bool list_self(struct pp_row *block)
{
	struct pp_row self = { .application = block->application,
			       .image = block->image,
			       .symbol = block->symbol,
			       .self = true };

	if (!op_vec_push(&block->callees, self))
		return false;

	struct pp_row *added = &block->callees.at[block->callees.count - 1];
	op_vec_for_each(cell, &block->cells)
		if (!pp_cells_add(&added->cells, cell->column, cell->count))
			return false;
	return true;
}

struct bar {
	const struct pp_cells *sum;
	double threshold;
};

static bool reaches(const struct pp_row *row, const void *context)
{
	const struct bar *bar = context;

	op_vec_for_each(cell, &row->cells)
		if (pp_percent(cell->count,
			       pp_cells_get(bar->sum, cell->column)) >=
		    bar->threshold)
			return true;
	return bar->threshold == 0;
}

static bool any_reaches(const struct pp_rows *list, const struct bar *bar)
{
	op_vec_for_each(row, list)
		if (reaches(row, bar))
			return true;
	return false;
}

static int by_count(const struct pp_row *a, const struct pp_row *b)
{
	uint64_t first = pp_cells_get(&a->cells, 0);
	uint64_t second = pp_cells_get(&b->cells, 0);

	return OP_COMPARE(a->rank, b->rank) ?: OP_COMPARE(first, second);
}

static int by_position(const struct pp_row *a, const struct pp_row *b)
{
	return OP_COMPARE(a->self, b->self)				      ?:
		       strcmp(a->image->record->path, b->image->record->path) ?:
		       OP_COMPARE(a->symbol->address, b->symbol->address);
}

static int as_callers(const void *a, const void *b)
{
	return by_count(a, b) ?: by_position(a, b);
}

static int as_callees(const void *a, const void *b)
{
	return by_count(b, a) ?: by_position(a, b);
}

static bool arrange(struct pp_row *block, const struct pp_profile *profile,
		    double threshold)
{
	const struct bar callers = { &block->callers_sum, threshold };
	const struct bar callees = { &block->callees_sum, threshold };

	if (!list_self(block) ||
	    !pp_rows_sum(&block->callers, &block->callers_sum) ||
	    !pp_rows_sum(&block->callees, &block->callees_sum))
		return false;
	/* A function with many small callers is not shown as having none. */
	if (any_reaches(&block->callers, &callers))
		pp_rows_filter(&block->callers, reaches, &callers);
	pp_rows_filter(&block->callees, reaches, &callees);
	pp_rows_rank(&block->callers, profile);
	pp_rows_rank(&block->callees, profile);
	op_vec_sort(&block->callers, as_callers);
	op_vec_sort(&block->callees, as_callees);
	return true;
}

struct op_error *pp_calls_attach(const struct pp_profile *profile,
				 const struct pp_view *view,
				 struct pp_rows *rows)
{
	struct graph graph = { .rows = rows };
	bool ok = list_arcs(&graph, &profile->arcs);

	op_map_release(&graph.blocks, free);
	op_vec_for_each(row, rows)
		ok = ok && arrange(row, profile, view->threshold);
	return ok ? NULL : op_error_nomem();
}
