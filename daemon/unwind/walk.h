/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The steps of one walk up a stack. Each replaces the walk's state with the
 * caller's and returns OPD_WHOLE, or says why it cannot.
 */
#ifndef DAEMON_UNWIND_WALK_H
#define DAEMON_UNWIND_WALK_H

#include "daemon/unwind/rule.h"
#include "daemon/unwind/state.h"

struct opd_walk {
	const struct opd_snapshot *snapshot;
	const struct opd_locator *locator;
	struct opd_state state;
	bool left_generated; /* the last step was out of generated code */
	long fuel; /* see opd_spend() */
};

/** The frame of the code at @pc. False if no code is known to be there. */
bool opd_walk_place(const struct opd_walk *walk, uint64_t pc, bool interrupted,
		    struct opd_frame *ret);

/** The rule of a frame that returned to @pc; UNKNOWN if there can be none. */
struct opd_rule opd_walk_probe(struct opd_walk *walk, uint64_t pc);

/* step.c: by call-frame information. */
enum opd_cut opd_step_plain(struct opd_walk *walk, const struct opd_rule *rule);
enum opd_cut opd_step_row(struct opd_walk *walk, const struct opd_row *row,
			  bool signal);

/* bare.c: without it. */
enum opd_cut opd_step_bare(struct opd_walk *walk);
enum opd_cut opd_step_frame_pointer(struct opd_walk *walk);
enum opd_cut opd_step_sigreturn(struct opd_walk *walk);

static inline bool opd_rule_is_described(const struct opd_rule *rule)
{
	return rule->kind == OPD_RULE_PLAIN || rule->kind == OPD_RULE_ROW ||
	       rule->kind == OPD_RULE_ROOT;
}

#endif
