/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/annotate/annotate.h"

/* The samples that one slice has at one place. */
struct hit {
	struct pp_image *image;
	const struct pp_place *place;
	struct pp_cell cell;
};

struct hits {
	struct hit *at;
	size_t count, room;
};

static bool is_selected(const struct pp_view *view, const char *name)
{
	return !op_strings_contain(&view->exclude_symbols, name) &&
	       (!view->include_symbols.count ||
		op_strings_contain(&view->include_symbols, name));
}

static bool gather(const struct pp_slice *slice, const struct pp_view *view,
		   struct hits *hits)
{
	struct pp_image *image = slice->image;

	op_tally_for_each(count, &slice->counts) {
		struct hit hit = { image,
				   pp_image_place(image, count->key),
				   { slice->column->index, count->count } };

		if (is_selected(view,
				image->symbols.at[hit.place->symbol].name) &&
		    !op_vec_push(hits, hit))
			return false;
	}
	return true;
}

static int by_place(const void *left, const void *right)
{
	const struct hit *a = left, *b = right;

	return OP_COMPARE(a->image->index, b->image->index)		?:
		       OP_COMPARE(a->place->symbol, b->place->symbol)	?:
		       OP_COMPARE(a->place->address, b->place->address) ?:
		       OP_COMPARE(a->place, b->place)			?:
		       OP_COMPARE(a->cell.column, b->cell.column);
}

/* The last of @rows if it is like @row, else a new one. NULL without memory. */
static struct pp_row *row_like(struct pp_rows *rows, struct pp_row row)
{
	size_t last = rows->count - 1;
	bool alike = rows->count && rows->at[last].symbol == row.symbol &&
		     rows->at[last].place == row.place;

	return alike || op_vec_push(rows, row) ? &rows->at[rows->count - 1] :
						 NULL;
}

static bool add_hit(struct pp_annotation *annotation, struct hit *hit)
{
	struct pp_cells cells = { &hit->cell, 1, 1 };
	struct pp_row like = {
		.application = hit->image,
		.image = hit->image,
		.symbol = &hit->image->symbols.at[hit->place->symbol],
	};
	uint64_t *total = &annotation->totals[hit->cell.column];
	*total = op_add_saturating(*total, hit->cell.count);

	struct pp_row *row = row_like(&annotation->symbols, like);
	if (!row || !pp_annotation_add(&row->cells, &cells))
		return false;
	like.place = hit->place;
	row = row_like(&row->children, like);
	return row && pp_annotation_add(&row->cells, &cells);
}

static int hottest_first(const void *left, const void *right)
{
	const struct pp_row *a = left, *b = right;

	return pp_annotation_compare(&a->cells, &b->cells)	    ?:
		       OP_COMPARE(a->image->index, b->image->index) ?:
		       OP_COMPARE(a->symbol->address, b->symbol->address);
}

struct op_error *pp_annotation_build(struct pp_annotation *annotation)
{
	const struct pp_profile *profile = annotation->profile;
	OP_AUTO(op_vec_release) struct hits hits = { 0 };

	annotation->totals = calloc(profile->columns.count, sizeof(uint64_t));
	if (!annotation->totals)
		return op_error_nomem();
	op_vec_for_each(slice, &profile->slices)
		if (!gather(*slice, &annotation->request->view, &hits))
			return op_error_nomem();
	if (!hits.count)
		return op_error_new(
			0, "give names as 'opreport -l -D none' shows them",
			"no symbol with samples passes --include-symbols and --exclude-symbols");

	op_vec_sort(&hits, by_place);
	op_vec_for_each(hit, &hits)
		if (!add_hit(annotation, hit))
			return op_error_nomem();
	op_vec_sort(&annotation->symbols, hottest_first);
	return NULL;
}

double pp_annotation_share(const struct pp_annotation *annotation,
			   const struct pp_cells *cells)
{
	double most = 0;

	op_vec_for_each(cell, cells) {
		double share = pp_percent(cell->count,
					  annotation->totals[cell->column]);

		most = OP_MAX(most, share);
	}
	return most;
}

bool pp_annotation_reaches(const struct pp_annotation *annotation,
			   const struct pp_cells *cells)
{
	return pp_annotation_share(annotation, cells) >=
	       annotation->request->view.threshold;
}

int pp_annotation_compare(const struct pp_cells *a, const struct pp_cells *b)
{
	for (size_t i = 0; i < a->count && i < b->count; i++) {
		int order = OP_COMPARE(a->at[i].column, b->at[i].column) ?:
				    OP_COMPARE(b->at[i].count, a->at[i].count);
		if (order)
			return order;
	}
	return OP_COMPARE(b->count, a->count);
}

static bool add_cell(struct pp_cells *sum, struct pp_cell cell)
{
	op_vec_for_each(own, sum) {
		if (own->column == cell.column) {
			own->count = op_add_saturating(own->count, cell.count);
			return true;
		}
	}
	if (!pp_cells_add(sum, cell.column, cell.count))
		return false;

	size_t i = sum->count - 1;
	for (; i && sum->at[i - 1].column > cell.column; i--)
		sum->at[i] = sum->at[i - 1];
	sum->at[i] = cell;
	return true;
}

bool pp_annotation_add(struct pp_cells *sum, const struct pp_cells *more)
{
	op_vec_for_each(cell, more)
		if (!add_cell(sum, *cell))
			return false;
	return true;
}

void pp_annotation_release(struct pp_annotation *annotation)
{
	pp_rows_release(&annotation->symbols);
	free(annotation->totals);
}

void pp_annotate_request_release(struct pp_annotate_request *request)
{
	pp_query_release(&request->query);
	op_strings_release(&request->view.include_symbols);
	op_strings_release(&request->view.exclude_symbols);
	op_strings_release(&request->search_dirs);
	op_strings_release(&request->base_dirs);
	op_strings_release(&request->include_files);
	op_strings_release(&request->exclude_files);
	op_strings_release(&request->objdump_params);
	free(request->output_dir);
}
