/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The sampled addresses of each symbol. */
#ifndef PP_MODEL_DETAILS_H
#define PP_MODEL_DETAILS_H

#include "pp/model/row.h"

/**
 * Give each of @rows, which are of symbols of the named @profile, a child for
 * each place that has samples, by ascending address.
 */
OP_MUST_CHECK struct op_error *pp_details_add(const struct pp_profile *profile,
					      struct pp_rows *rows);

#endif
