/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/model/view.h"

#include "libutil/text.h"

bool pp_order_has(const struct pp_order *order, enum pp_sort_key key)
{
	for (size_t i = 0; i < order->count; i++)
		if (order->at[i] == key)
			return true;
	return false;
}

bool pp_view_shows(const struct pp_view *view, const char *name)
{
	return (!view->include_symbols.count ||
		op_strings_contain(&view->include_symbols, name)) &&
	       !op_strings_contain(&view->exclude_symbols, name);
}

bool pp_view_needs_lines(const struct pp_view *view)
{
	return view->symbols &&
	       (view->lines || pp_order_has(&view->order, PP_SORT_LINE));
}

const char *pp_view_file_name(const struct pp_view *view,
			      const struct pp_location *location)
{
	const char *file = location->file;

	return !file || view->long_filenames ? file : op_base_name(file);
}

void pp_view_release(struct pp_view *view)
{
	op_strings_release(&view->include_symbols);
	op_strings_release(&view->exclude_symbols);
}
