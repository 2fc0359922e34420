/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The arcs that are in stacks. */
#ifndef PP_MODEL_STACK_ARCS_H
#define PP_MODEL_STACK_ARCS_H

#include "pp/model/profile.h"

/**
 * Add to @arcs those of @stacks, which were loaded with PP_NEED_ARCS alone. Two
 * functions count once for a stack, however often one calls the other in it,
 * and their first sites stand for all. An arc needs both its images named, and
 * one end selected; with @both_selected, both. False without memory.
 */
OP_MUST_CHECK bool pp_stack_arcs(const struct pp_stacks *stacks,
				 bool both_selected, struct pp_arcs *arcs);

#endif
