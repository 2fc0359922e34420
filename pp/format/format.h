/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The output formats. Each is one file, and one row in the table of format.c.
 */
#ifndef PP_FORMAT_FORMAT_H
#define PP_FORMAT_FORMAT_H

#include "pp/model/report.h"

struct pp_format {
	const char *name;
	bool needs_axis; /* its columns may differ in one way only */
	bool compares; /* it can show a difference */
	bool one_event; /* it has room for no more */
	bool all_columns; /* with stacks: threads and CPUs are not merged */
	bool place_lines; /* with lines, it wants those of every place */
	/* It takes the sessions, not rows; its file is replaced all at once. */
	bool saves;
	bool binary; /* it is not for a terminal */
	/*
	 * Of enum pp_needs. With PP_NEED_STACKS it writes the named stacks of
	 * the profile (see paths.h), and the report has no rows. Without
	 * @all_columns, its columns are events.
	 */
	unsigned int needs;
	/** Whether the output is for its owner alone. May be NULL. */
	bool (*is_private)(const struct pp_report *report);
	/** The caller looks for write errors. */
	struct op_error *(*write)(FILE *out, const struct pp_report *report);
};

extern const struct pp_format pp_format_folded;
extern const struct pp_format pp_format_pprof, pp_format_callgrind,
	pp_format_speedscope;
extern const struct pp_format pp_format_html, pp_format_profile;
extern const struct pp_format pp_format_text, pp_format_xml, pp_format_json,
	pp_format_csv;

/** The format called @name; the error lists them all. */
OP_MUST_CHECK struct op_error *pp_format_find(const char *name,
					      const struct pp_format **ret);

/** Write @report to the file @path, or with NULL, to standard output. */
OP_MUST_CHECK struct op_error *pp_format_write(const struct pp_format *format,
					       const struct pp_report *report,
					       const char *path);

#endif
