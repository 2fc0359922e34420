/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The events of a comparison, which all its runs must have recorded alike. */
#ifndef PP_COMPARE_METERS_H
#define PP_COMPARE_METERS_H

#include "pp/compare/comparison.h"

/** Make the meters, with readings that have only their grains. */
OP_MUST_CHECK struct op_error *pp_meters_find(struct pp_comparison *comparison);

/** The meter of a column of any run, or NULL. */
struct pp_meter *pp_meter_of(const struct pp_comparison *comparison,
			     const struct pp_column *column);

#endif
