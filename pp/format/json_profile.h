/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The part of a JSON report that says what was recorded. */
#ifndef PP_FORMAT_JSON_PROFILE_H
#define PP_FORMAT_JSON_PROFILE_H

#include "pp/format/json_writer.h"
#include "pp/model/profile.h"

/**
 * Add "machine", "sessions" and "columns" to the open object. @totals are by
 * the index of the column.
 */
void pp_json_profile(struct pp_json *json, const struct pp_profile *profile,
		     const uint64_t *totals);

#endif
