/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The classic table of symbols. A new field is a row in the table of fields.c.
 */
#ifndef PP_FORMAT_FIELDS_H
#define PP_FORMAT_FIELDS_H

#include "pp/model/report.h"

#define PP_FIELDS_MAX 16

/** The fields that a report has, in order. */
struct pp_fields {
	const struct pp_report *report;
	const struct pp_field *at[PP_FIELDS_MAX];
	size_t widths[PP_FIELDS_MAX];
	size_t count;
	size_t repeat_start, repeat_end; /* those that each column repeats */
	size_t names_start; /* where a row of details ends */
	int address_digits;
};

/** What some rows are shares of, and their running totals; both by column. */
struct pp_series {
	const uint64_t *totals;
	uint64_t *running;
};

struct pp_fields pp_fields_of(const struct pp_report *report);

/* These leave the line open. */
void pp_fields_print_titles(FILE *out, const struct pp_fields *fields);
/** Print @row, and add it to the running totals of @series. */
void pp_fields_print_row(FILE *out, const struct pp_fields *fields,
			 const struct pp_row *row,
			 const struct pp_series *series);

#endif
