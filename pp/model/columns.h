/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How the columns of a profile differ, and so how they are ordered and named.
 */
#ifndef PP_MODEL_COLUMNS_H
#define PP_MODEL_COLUMNS_H

#include "pp/model/profile.h"

#define PP_LABEL_SIZE 256

/** One way in which columns can differ. */
struct pp_axis {
	const char *tag;
	const char *legend; /* goes before a value; NULL for events */
	size_t offset; /* of the value in struct pp_column; unused for events */
};

/** By cpu, tgid, tid and unit mask, then by event. */
int pp_column_compare(const struct pp_column *a, const struct pp_column *b);

/**
 * The one axis along which the columns of @profile differ; for a single column,
 * the event. If there are two, the error says how to be rid of one.
 */
OP_MUST_CHECK struct op_error *pp_axis_find(const struct pp_profile *profile,
					    const struct pp_axis **ret);

/** Check that each column of @first can be compared with that of @second. */
OP_MUST_CHECK struct op_error *
pp_columns_match(const struct pp_profile *first,
		 const struct pp_profile *second);

/** The value of @column on @axis: a number, "all", or "EVENT:COUNT". */
const char *pp_axis_value(const struct pp_axis *axis,
			  const struct pp_column *column,
			  char buffer[PP_LABEL_SIZE]);

#endif
