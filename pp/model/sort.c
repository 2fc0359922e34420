/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/model/sort.h"

#include <string.h>

typedef int key(const struct pp_row *a, const struct pp_row *b,
		const struct pp_view *view);

static int by_samples(const struct pp_row *a, const struct pp_row *b,
		      const struct pp_view *view)
{
	bool total = view->tree == PP_TOP_DOWN;
	uint64_t first = pp_cells_get(total ? &a->total : pp_row_counts(a), 0);
	uint64_t second = pp_cells_get(total ? &b->total : pp_row_counts(b), 0);

	return OP_COMPARE(b->rank, a->rank) ?: OP_COMPARE(second, first);
}

static int compare_images(const struct pp_image *a, const struct pp_image *b,
			  const struct pp_view *view)
{
	return a == b ? 0 :
			strcmp(pp_image_name(a, view->long_filenames),
			       pp_image_name(b, view->long_filenames));
}

static int by_image(const struct pp_row *a, const struct pp_row *b,
		    const struct pp_view *view)
{
	return compare_images(a->image, b->image, view);
}

static int by_application(const struct pp_row *a, const struct pp_row *b,
			  const struct pp_view *view)
{
	return compare_images(a->application, b->application, view);
}

static int by_symbol(const struct pp_row *a, const struct pp_row *b,
		     const struct pp_view *view)
{
	return strcmp(pp_symbol_shown(a->symbol, view->demangle),
		      pp_symbol_shown(b->symbol, view->demangle));
}

static int by_line(const struct pp_row *a, const struct pp_row *b,
		   const struct pp_view *view)
{
	if (!pp_view_needs_lines(view))
		return 0;

	const struct pp_location *x = &a->symbol->location;
	const struct pp_location *y = &b->symbol->location;
	return strcmp(pp_view_file_name(view, x) ?: "", pp_view_file_name(view, y) ?: "") ?:
		       OP_COMPARE(x->line, y->line);
}

static int by_address(const struct pp_row *a, const struct pp_row *b,
		      const struct pp_view *view)
{
	(void)view;
	return OP_COMPARE(a->symbol->address, b->symbol->address);
}

static key *const keys[PP_SORT_KEYS] = {
	[PP_SORT_SAMPLE] = by_samples,
	[PP_SORT_IMAGE] = by_image,
	[PP_SORT_APPLICATION] = by_application,
	[PP_SORT_SYMBOL] = by_symbol,
	[PP_SORT_LINE] = by_line,
	[PP_SORT_ADDRESS] = by_address,
};

static int compare_symbols(const struct pp_row *a, const struct pp_row *b,
			   const struct pp_view *view)
{
	int result = 0;

	for (size_t i = 0; !result && i < view->order.count; i++)
		result = keys[view->order.at[i]](a, b, view);
	for (size_t i = 0; !result && i < OP_COUNT(keys); i++)
		result = keys[i](a, b, view);
	return result;
}

/* Among equals, an application's own image comes first, then others by path. */
static int compare_in_summary(const struct pp_row *a, const struct pp_row *b,
			      const struct pp_view *view)
{
	return by_samples(a, b, view) ?:
		       OP_COMPARE(a->image != a->application, b->image != b->application) ?:
		       strcmp(a->image->record->path, b->image->record->path);
}

static int compare_rows(const void *left, const void *right, void *context)
{
	const struct pp_row *a = left, *b = right;
	const struct pp_view *view = context;
	int result =
		(a->symbol ? compare_symbols : compare_in_summary)(a, b, view);

	return view->reverse ? -result : result;
}

void pp_rows_sort(struct pp_rows *rows, const struct pp_view *view)
{
	if (rows->count)
		qsort_r(rows->at, rows->count, sizeof(*rows->at), compare_rows,
			(void *)view);
}
