/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The call graph: the arcs of a profile, added up by symbol. */
#ifndef PP_MODEL_CALLS_H
#define PP_MODEL_CALLS_H

#include "pp/model/row.h"
#include "pp/model/view.h"

/**
 * Give callers and callees, in order and over the threshold, to the @rows of
 * all the symbols of the named @profile. A selected symbol that has arcs but no
 * samples gets a new row. Release @rows whatever the result.
 */
OP_MUST_CHECK struct op_error *pp_calls_attach(const struct pp_profile *profile,
					       const struct pp_view *view,
					       struct pp_rows *rows);

#endif
