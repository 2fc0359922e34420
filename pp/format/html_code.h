/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The instructions and source lines of a page's hot functions. */
#ifndef PP_FORMAT_HTML_CODE_H
#define PP_FORMAT_HTML_CODE_H

#include "pp/format/json_writer.h"
#include "pp/model/report.h"

/**
 * Add "listings" and "files" to the open object. @profile is a side of @report
 * in which its view shows a sample. @numbers gets, by the address of each
 * listed symbol and sampled place, its listing or instruction, counted from 1.
 */
OP_MUST_CHECK struct op_error *pp_html_code(struct pp_json *json,
					    const struct pp_report *report,
					    const struct pp_profile *profile,
					    struct op_tally *numbers);

#endif
