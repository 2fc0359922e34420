/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The two sides of a difference: { SPEC... } { SPEC... }. */
#ifndef PP_SELECT_SIDES_H
#define PP_SELECT_SIDES_H

#include "pp/select/spec.h"

/**
 * Add @words to the empty @first and @second, and set *@compared. Those outside
 * the braces go to both, as pp_spec_inherit() says. Without braces, all go to
 * @second.
 */
OP_MUST_CHECK struct op_error *pp_sides_parse(const struct op_strings *words,
					      struct pp_spec *first,
					      struct pp_spec *second,
					      bool *compared);

#endif
