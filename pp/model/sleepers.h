/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A look at the sessions that have waits, before they are loaded: which threads
 * only ever slept, and which kinds of event are selected.
 */
#ifndef PP_MODEL_SLEEPERS_H
#define PP_MODEL_SLEEPERS_H

#include "pp/model/profile.h"

/** What is selected, and not folded away. */
struct pp_survey {
	bool waits;
	const struct odb_event *running; /* one of the other events, or NULL */
	bool several_running;
};

/**
 * Fill the empty *@ret, and note in @profile, whose sessions are open, the
 * sleepers to fold away. Without waits in any session, it reads nothing.
 */
OP_MUST_CHECK struct op_error *pp_sleepers_survey(const struct pp_query *query,
						  struct pp_profile *profile,
						  struct pp_survey *ret);

#endif
