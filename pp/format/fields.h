/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The fields of a symbol's row. A new one is a row in the table of fields.c. */
#ifndef PP_FORMAT_FIELDS_H
#define PP_FORMAT_FIELDS_H

#include "pp/model/report.h"

/** Where in a report a field's value is asked for. */
struct pp_cursor {
	const struct pp_view *view;
	const struct pp_row *row;
	/* For a field that each column repeats: */
	uint64_t count, total;
	char buffer[PP_LABEL_SIZE];
};

struct pp_field {
	const char *title;
	size_t width;
	bool per_column;
	/** Whether @report has it; NULL if all do. */
	bool (*present)(const struct pp_report *report);
	/** The value, unescaped. It may be in the cursor's buffer. */
	const char *(*text)(struct pp_cursor *cursor);
};

#define PP_FIELDS_MAX 16

/** In order. Those from @repeat_start to @repeat_end are per column. */
struct pp_fields {
	const struct pp_field *at[PP_FIELDS_MAX];
	size_t count, repeat_start, repeat_end;
};

/** The fields that @report has. */
struct pp_fields pp_fields_of(const struct pp_report *report);

#endif
