/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds the word of a specification that selected nothing. */
#ifndef PP_SELECT_MISMATCH_H
#define PP_SELECT_MISMATCH_H

#include "pp/select/sessions.h"

/** The error that says why @query selects no sample of @sessions. */
OP_MUST_CHECK struct op_error *
pp_explain_mismatch(const struct pp_query *query,
		    const struct pp_sessions *sessions);

#endif
