/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The time that since: and until: select. */
#ifndef PP_SELECT_WINDOW_H
#define PP_SELECT_WINDOW_H

#include "pp/select/sessions.h"

/** Narrow each session to the window of @spec, by its own marks. */
OP_MUST_CHECK struct op_error *pp_sessions_narrow(const struct pp_spec *spec,
						  struct pp_sessions *sessions);

/** Set what @session is asked for, given its recorded time. It may lack a db.
 */
OP_MUST_CHECK struct op_error *pp_window_find(const struct pp_spec *spec,
					      struct pp_session *session);

/** What was recorded when; NULL unless a window left samples out. */
OP_MUST_CHECK struct op_error *
pp_explain_empty_window(const struct pp_sessions *sessions);

/** Write a line, after @prefix, of the time that @session is narrowed to. */
void pp_window_print(FILE *out, const char *prefix,
		     const struct pp_session *session);

/** The same for each. */
void pp_windows_print(FILE *out, const char *prefix,
		      const struct pp_sessions *sessions);

#endif
