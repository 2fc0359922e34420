/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The forms of an absolute comparison. They read only a report's comparison. */
#ifndef PP_FORMAT_COMPARISON_H
#define PP_FORMAT_COMPARISON_H

#include "pp/compare/comparison.h"
#include "pp/format/format.h"

extern const struct pp_format pp_comparison_text, pp_comparison_json,
	pp_comparison_csv;

/** The form that stands for @format; NULL if it has none. */
const struct pp_format *pp_comparison_format(const struct pp_format *format);

/** Say which totals and functions have failed the gate, a line for each. */
void pp_comparison_print_blame(FILE *out, const char *program,
			       const struct pp_comparison *comparison);

#endif
