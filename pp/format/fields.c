/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/format/fields.h"

#include <inttypes.h>

#include "pp/format/classic.h"

static const char *samples(struct pp_cursor *cursor)
{
	if (!cursor->count)
		return "0";
	snprintf(cursor->buffer, sizeof(cursor->buffer), "%" PRIu64,
		 cursor->count);
	return cursor->buffer;
}

static const char *percent(struct pp_cursor *cursor)
{
	return pp_classic_percent(cursor->count, cursor->total, cursor->buffer);
}

static bool has_dependent_rows(const struct pp_report *report)
{
	op_vec_for_each(row, &report->rows)
		if (row->image != row->application)
			return true;
	return false;
}

static const char *image(struct pp_cursor *cursor)
{
	return pp_image_name(cursor->row->image, cursor->view->long_filenames);
}

static bool has_several_applications(const struct pp_report *report)
{
	op_vec_for_each(column, &report->profile->columns)
		if ((*column)->several_applications)
			return true;
	return false;
}

static const char *application(struct pp_cursor *cursor)
{
	return pp_image_name(cursor->row->application,
			     cursor->view->long_filenames);
}

static const char *symbol(struct pp_cursor *cursor)
{
	return pp_symbol_shown(cursor->row->symbol, cursor->view->demangle);
}

/* Those that each column repeats stand together. */
static const struct pp_field table[] = {
	{ "samples", 9, true, NULL, samples },
	{ "%", 9, true, NULL, percent },
	{ "image name", 25, false, has_dependent_rows, image },
	{ "app name", 25, false, has_several_applications, application },
	{ "symbol name", 0, false, NULL, symbol },
};
_Static_assert(OP_COUNT(table) <= PP_FIELDS_MAX, "raise PP_FIELDS_MAX");

struct pp_fields pp_fields_of(const struct pp_report *report)
{
	struct pp_fields fields = { 0 };

	for (size_t i = 0; i < OP_COUNT(table); i++) {
		if (table[i].present && !table[i].present(report))
			continue;
		if (table[i].per_column && !fields.repeat_end)
			fields.repeat_start = fields.count;
		fields.at[fields.count++] = &table[i];
		if (table[i].per_column)
			fields.repeat_end = fields.count;
	}
	return fields;
}
