/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What JSON and CSV say of a report, so that they say the same. The words and
 * meanings are those of doc/oprofile-reports.5, and are fixed.
 */
#ifndef PP_FORMAT_FACTS_H
#define PP_FORMAT_FACTS_H

#include "pp/model/report.h"

/** Whether a real symbol covers the samples of @row. */
bool pp_row_is_named(const struct pp_row *row);

/** Where a row is. What is not known is NULL or 0. */
struct pp_facts {
	const char *application, *image, *image_kind;
	const char *symbol, *mangled;
	const char *waits_in; /* see pp_waits_calls_of() */
	bool inlined, has_address;
	uint64_t address, size;
	struct pp_location location;
	const char *presence; /* NULL outside a difference */
};

struct pp_facts pp_facts_of(const struct pp_report *report,
			    const struct pp_row *row);

/** The samples on each side, and what they are shares of. */
struct pp_measure {
	uint64_t samples, total;
	uint64_t with_callees; /* in a call tree */
	uint64_t baseline_samples, baseline_total;
	double change; /* see pp_report_change() */
};

struct pp_measure pp_measure_of(const struct pp_report *report,
				const struct pp_row *row, size_t column);

#define PP_NO_COLUMN SIZE_MAX

/** The first column from @from on where @row has samples, on either side. */
size_t pp_row_next_column(const struct pp_row *row, size_t from);

/** The images of a summary's @row: its children, or else the row itself. */
struct pp_rows pp_row_images(const struct pp_row *row);

/** What the period of @column is a number of; NULL if it is not known. */
const char *pp_column_unit(const struct pp_column *column);

/** The time that @count stands for; NAN if the event of @column has none. */
double pp_column_seconds(const struct pp_column *column, uint64_t count);

#endif
