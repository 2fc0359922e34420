/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A side of an absolute comparison, which may name many sessions in few words.
 */
#ifndef PP_SELECT_SERIES_H
#define PP_SELECT_SERIES_H

#include "pp/select/sessions.h"

/** In @words, give each archive or profile of a list or pattern its own word.
 */
OP_MUST_CHECK struct op_error *pp_series_expand(struct op_strings *words);

/**
 * Like pp_sessions_open(), in each archive of @query. A session may also be a
 * pattern, or the path of a session directory, for its current session. It is
 * an error if there is none.
 */
OP_MUST_CHECK struct op_error *
pp_series_open(const struct pp_query *query, const struct op_warnings *warnings,
	       struct pp_sessions *sessions);

/**
 * The same, for sessions that will never share a profile. Beside saved
 * profiles, it also opens the sessions that are given by their paths.
 */
OP_MUST_CHECK struct op_error *
pp_series_open_apart(const struct pp_query *query,
		     const struct op_warnings *warnings,
		     struct pp_sessions *sessions);

#endif
