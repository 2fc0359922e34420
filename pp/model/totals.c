/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/model/totals.h"

static struct pp_row *last_row(const struct pp_rows *rows)
{
	return rows->at ? &rows->at[rows->count - 1] : NULL;
}

/* The last of @rows if it is theirs, else a new one. NULL without memory. */
static struct pp_row *row_for(struct pp_rows *rows,
			      struct pp_image *application,
			      struct pp_image *image)
{
	struct pp_row *last = last_row(rows);
	struct pp_row row = { .application = application, .image = image };

	if (last && last->application == application && last->image == image)
		return last;
	return op_vec_push(rows, row) ? last_row(rows) : NULL;
}

struct op_error *pp_total_by_application(const struct pp_profile *profile,
					 struct pp_rows *rows)
{
	op_vec_for_each(at, &profile->slices) {
		const struct pp_slice *slice = *at;
		struct pp_image *application = slice->application;
		struct pp_row *row = row_for(rows, application, application);

		if (row)
			row = row_for(&row->children, application,
				      slice->image);
		if (!row || !pp_cells_add(&row->cells, slice->column->index,
					  slice->total))
			return op_error_nomem();
	}
	op_vec_for_each(row, rows)
		if (!pp_rows_sum(&row->children, &row->cells))
			return op_error_nomem();
	return NULL;
}

/*
 * Each symbol's latest row is remembered by the symbol's index. That may be
 * left from another image or application, and so is checked, never cleared.
 */
static bool add_slice(const struct pp_slice *slice, size_t *latest,
		      struct pp_rows *rows)
{
	struct pp_row row = { .application = slice->application,
			      .image = slice->image };
	const struct pp_place *place = slice->image->places.at;
	/* In order, most places need no search. */
	OP_AUTO(free) struct op_count *sorted = op_tally_sorted(&slice->counts);
	if (!sorted)
		return false;

	for (const struct op_count *count = sorted;
	     count < sorted + slice->counts.count; count++) {
		if (place->offset != count->key)
			place = pp_image_place(row.image, count->key);

		size_t symbol = place++->symbol;
		size_t *at = &latest[symbol];

		row.symbol = &row.image->symbols.at[symbol];
		if (*at >= rows->count || rows->at[*at].symbol != row.symbol ||
		    rows->at[*at].application != row.application) {
			*at = rows->count;
			if (!op_vec_push(rows, row))
				return false;
		}
		if (!pp_cells_add(&rows->at[*at].cells, slice->column->index,
				  count->count))
			return false;
	}
	return true;
}

struct op_error *pp_total_by_symbol(const struct pp_profile *profile,
				    struct pp_rows *rows)
{
	size_t most = 1;
	op_vec_for_each(image, &profile->images)
		most = OP_MAX(most, (*image)->symbols.count);

	OP_AUTO(free) size_t *latest = calloc(most, sizeof(*latest));
	if (!latest)
		return op_error_nomem();
	op_vec_for_each(slice, &profile->slices)
		if (!add_slice(*slice, latest, rows))
			return op_error_nomem();
	return NULL;
}
