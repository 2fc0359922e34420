/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The sessions that a push reads, and their queues, which it changes. */
#ifndef PP_FLEET_SOURCE_H
#define PP_FLEET_SOURCE_H

#include "libdb/queue.h"
#include "pp/select/sessions.h"

/** The caller fills in all but @sessions. */
struct pp_source {
	const struct pp_query *query;
	const char *name;
	const struct op_warnings *warnings;
	struct pp_sessions sessions; /* the latest snapshot, if there is one */
};

/** NULL if the current session is asked for, and there is none. */
static inline struct odb_session *pp_source_db(const struct pp_source *source)
{
	return source->sessions.count ? source->sessions.at->db : NULL;
}

/** Wait until no other push works in @dir, and bar them while *@ret is open.
 * The error's code is ENOENT if nothing was ever recorded there. */
OP_MUST_CHECK struct op_error *pp_sources_lock(const char *dir, int *ret);

/**
 * Add "current", and each other session of @dir that has unpushed samples, if a
 * push has begun it or it was recorded after the first. @lock is the above.
 */
OP_MUST_CHECK struct op_error *pp_sources_list(const char *dir, int lock,
					       struct op_strings *names);

/** Take a new snapshot. */
OP_MUST_CHECK struct op_error *pp_source_read(struct pp_source *source);

/** The same, but if there is nothing yet, have a daemon store what it has. */
OP_MUST_CHECK struct op_error *pp_source_catch_up(struct pp_source *source);

/** Commit @change, through the daemon if there is one. */
OP_MUST_CHECK struct op_error *pp_source_change(const struct pp_source *source,
						struct odb_queue_change change);

void pp_source_close(struct pp_source *source);

#endif
