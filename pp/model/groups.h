/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * For --by: a group is an image with no code, which stands in for the
 * application. So every report and format has groups where it has applications.
 */
#ifndef PP_MODEL_GROUPS_H
#define PP_MODEL_GROUPS_H

#include "pp/model/profile.h"

/** A setter for an option: @field is an enum pp_by. */
struct op_error *pp_set_by(void *field, const char *value);

/** As --by has it; NULL for none. */
const char *pp_by_name(enum pp_by by);

/** Finds the groups of one session's samples. */
struct pp_grouper {
	const struct pp_query *query;
	struct pp_profile *profile;
	const struct pp_session *session; /* the open one */
	struct op_map
		speakers; /* by process, a thread that has its arguments */
};

/** Prepare the new @grouper, or say why @session cannot be grouped. */
OP_MUST_CHECK struct op_error *
pp_grouper_open(struct pp_grouper *grouper, const struct pp_session *session,
		const struct op_warnings *warnings);

/** NULL without memory. */
struct pp_image *pp_grouper_find(const struct pp_grouper *grouper,
				 const struct odb_group *samples);

void pp_grouper_release(struct pp_grouper *grouper);

#endif
