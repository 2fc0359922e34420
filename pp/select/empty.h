/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Why there is nothing to report. Each call returns that as an error. */
#ifndef PP_SELECT_EMPTY_H
#define PP_SELECT_EMPTY_H

#include "pp/select/sessions.h"

/** @dir, the session directory of @query, has no session called @name. */
OP_MUST_CHECK struct op_error *
pp_explain_no_session(const struct pp_query *query, const char *dir,
		      const char *name);

/** @sessions, which @query named, hold no sample at all. */
OP_MUST_CHECK struct op_error *
pp_explain_no_samples(const struct pp_query *query,
		      const struct pp_sessions *sessions);

/** Add the sessions of @dir to @names, in order. False without memory. */
OP_MUST_CHECK bool pp_list_sessions(const char *dir, struct op_strings *names);

/** op_control_ask(), with little patience. Without a daemon it does nothing. */
OP_MUST_CHECK struct op_error *pp_daemon_ask(const char *dir, const char *verb,
					     char **body);

/** Whether the daemon of @dir has samples that it has not written yet. */
bool pp_dump_is_due(const char *dir);

#endif
