/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Sends a fleet what it lacks of some sessions. The fleet says how far it has
 * each, and libdb/queue.h keeps the rest apart, so a push may end anywhere.
 */
#ifndef PP_FLEET_PUSH_H
#define PP_FLEET_PUSH_H

#include "pp/select/query.h"

struct pp_push {
	const char *url;
	const char *host; /* NULL for the name that was recorded */
	const struct op_strings
		*labels; /* KEY=VALUE; they overrule a session's */
	const struct pp_query *query; /* it may only name sessions */
	const struct op_warnings *warnings;
	FILE *out; /* for a line on each session */
};

/**
 * Push the sessions that are named; or else the current one, and each that was
 * put aside since the first push. It is an error if any sample is left out.
 */
OP_MUST_CHECK struct op_error *pp_push_run(const struct pp_push *push);

#endif
