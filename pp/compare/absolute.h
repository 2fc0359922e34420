/* SPDX-License-Identifier: GPL-2.0-or-later */
/* --absolute, --per and --fail-if-slower, from their options to a comparison.
 */
#ifndef PP_COMPARE_ABSOLUTE_H
#define PP_COMPARE_ABSOLUTE_H

#include "pp/compare/comparison.h"
#include "pp/select/command.h"

/** The exit status when the gate fails. */
#define PP_EXIT_SLOWER 3

/** It owns @per. All zero is the classic difference, or none. */
struct pp_absolute {
	const char *option; /* the last one that asked for it, or NULL */
	char *per;
	bool gate;
	double limit_percent;
};

/** Their target is a struct pp_absolute. */
extern const struct pp_option pp_absolute_options[];

/** Refuse what cannot go with @absolute. */
OP_MUST_CHECK struct op_error *
pp_absolute_check(const struct pp_absolute *absolute,
		  const struct pp_view *view, bool compares);

/**
 * Load both sides into the empty @comparison, which has its view, and finish
 * it. The first side is @query with the specification @baseline.
 */
OP_MUST_CHECK struct op_error *pp_absolute_compare(
	const struct pp_absolute *absolute, struct pp_command *command,
	const struct pp_query *query, const struct pp_spec *baseline,
	const struct op_warnings *warnings, struct pp_comparison *comparison);

#endif
