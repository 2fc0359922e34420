/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Loads the arcs that classic sessions store, and those imported from them. */
#ifndef PP_MODEL_LOAD_ARCS_H
#define PP_MODEL_LOAD_ARCS_H

#include "pp/model/profile.h"

/**
 * Whether @query selects the arcs of @group. It does if it selects the code at
 * either end, so that a selected function keeps all its callers and callees;
 * but with --exclude-dependent it must select both.
 */
bool pp_arcs_selected(const struct pp_query *query,
		      const struct odb_group *group);

/** Add the selected arcs of @session to the unfinished @profile. */
OP_MUST_CHECK struct op_error *pp_arcs_load(const struct pp_query *query,
					    const struct pp_session *session,
					    struct pp_profile *profile);

/** Whether @query selects @group, which may be of arcs. */
bool pp_group_selected(const struct pp_query *query,
		       const struct odb_group *group);

#endif
