/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * fleet:URL. The server adds up what a query selects, and the answer becomes
 * one session in memory, so that every report reads it as it does any other.
 */
#ifndef PP_FLEET_FLEET_H
#define PP_FLEET_FLEET_H

#include "pp/select/sessions.h"

/** An error if @query needs more than a fleet's samples have. */
OP_MUST_CHECK struct op_error *pp_fleet_check(const struct pp_query *query);

/** As pp_sessions_open(). If nothing is selected, the error's code is ENODATA.
 */
OP_MUST_CHECK struct op_error *pp_fleet_open(const struct pp_query *query,
					     const struct op_warnings *warnings,
					     struct pp_sessions *sessions);

#endif
