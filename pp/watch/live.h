/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What --watch asks of a recording that goes on. */
#ifndef PP_WATCH_LIVE_H
#define PP_WATCH_LIVE_H

#include "pp/select/query.h"

/**
 * Have the recorder of @query store what it can. A query without a directory
 * gets the usual one that is recorded to. If nothing is being recorded, the
 * error has the code ENODATA.
 */
OP_MUST_CHECK struct op_error *
pp_live_catch_up(struct pp_query *query, const struct op_warnings *warnings);

#endif
