/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Adds the slices of a finished profile up into rows, in no order. Release
 * @rows whatever the result.
 */
#ifndef PP_MODEL_TOTALS_H
#define PP_MODEL_TOTALS_H

#include "pp/model/row.h"

/** A row for each application, with a child for each of its images. */
OP_MUST_CHECK struct op_error *
pp_total_by_application(const struct pp_profile *profile, struct pp_rows *rows);

/** A row for each application, image and symbol of a named profile. */
OP_MUST_CHECK struct op_error *
pp_total_by_symbol(const struct pp_profile *profile, struct pp_rows *rows);

#endif
