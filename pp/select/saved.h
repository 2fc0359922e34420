/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Saved profiles in a specification. */
#ifndef PP_SELECT_SAVED_H
#define PP_SELECT_SAVED_H

#include "pp/select/sessions.h"

/**
 * Open the sessions of the profiles that @spec names: all, or those that its
 * session: and session-exclude: choose.
 */
OP_MUST_CHECK struct op_error *
pp_saved_sessions_open(const struct pp_spec *spec,
		       const struct op_warnings *warnings,
		       struct pp_sessions *sessions);

#endif
