/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Adds the stacks of all runs up by function, whichever build each run had. */
#ifndef PP_COMPARE_COSTS_H
#define PP_COMPARE_COSTS_H

#include "pp/compare/comparison.h"

/**
 * Make the costs of the named runs, with their readings, in no order. A
 * function is its image's lineage and its name's stem. A stripped one is its
 * address if there is one build, and else its place below a named caller.
 */
OP_MUST_CHECK struct op_error *pp_costs_find(struct pp_comparison *comparison);

#endif
