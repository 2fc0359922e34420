/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The sessions that a query names, open for reading. */
#ifndef PP_SELECT_SESSIONS_H
#define PP_SELECT_SESSIONS_H

#include "pp/select/query.h"

/** The name of the session that a fleet's answer becomes, and its collector. */
#define PP_FLEET_NAME "fleet"

struct pp_session {
	char *path; /* its own directory, with links resolved */
	char *store; /* its session directory's images/, or its saved profile */
	char *archive; /* absolute, to go before its images' paths; or NULL */
	struct odb_session *db;
	/* With since: or until:, all its time, the window, and what that gets.
	 */
	bool narrowed;
	struct odb_span recorded, asked, covered;
};

void pp_session_release(struct pp_session *session);
OP_DEFINE_AUTO_VALUE(struct pp_session, pp_session_release)

struct pp_sessions {
	struct pp_session *at;
	size_t count, room;
};

/**
 * Open each session once. It is no error that "current" is missing, if it is
 * the only one asked for: @sessions is then empty. Release @sessions whatever
 * the result; @warnings must outlive it.
 */
OP_MUST_CHECK struct op_error *
pp_sessions_open(const struct pp_query *query,
		 const struct op_warnings *warnings,
		 struct pp_sessions *sessions);

/** Whether its samples came from a fleet, if only through a saved profile. */
bool pp_session_is_fleet(const struct pp_session *session);

/** Whether oprofile.ko recorded any of it. */
bool pp_session_is_by_module(const struct pp_session *session);

bool pp_session_has_waits(const struct pp_session *session);

/** Warn of each session that lost samples by accident, or was throttled. */
void pp_sessions_warn_of_losses(const struct pp_sessions *sessions,
				const struct op_warnings *warnings);

/** Warn of each without waits whose process tree was mostly not running. */
void pp_sessions_warn_of_idleness(const struct pp_sessions *sessions,
				  const struct op_warnings *warnings);

void pp_sessions_release(struct pp_sessions *sessions);

#endif
