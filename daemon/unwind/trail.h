/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A copied stack is not in the processor's cache, and each frame tells only
 * where the next one is. But stacks of one size mostly have the same frames, so
 * the trail of the latest lets all be fetched together. A wrong one costs only
 * time.
 */
#ifndef DAEMON_UNWIND_TRAIL_H
#define DAEMON_UNWIND_TRAIL_H

#include "daemon/unwind/machine.h"
#include "daemon/unwind/rule.h"
#include "daemon/unwind/unwind.h"

#define OPD_TRAIL_FRAMES 31

struct opd_trail {
	uint16_t count;
	uint16_t tops[OPD_TRAIL_FRAMES]; /* in words above the stack pointer */
	const struct opd_rule *rules[OPD_TRAIL_FRAMES]; /* never to be read */
};

/** Fetch what a walk up @snapshot is likely to need. It marks the result anew.
 */
struct opd_trail *opd_trail_begin(const struct opd_snapshot *snapshot);

/** By @rule, a frame ended @bytes above the stack pointer. */
static inline void opd_trail_mark(struct opd_trail *trail,
				  const struct opd_rule *rule, uint64_t bytes)
{
	if (trail->count < OPD_TRAIL_FRAMES) {
		trail->rules[trail->count] = rule;
		trail->tops[trail->count++] = bytes / OPD_WORD;
	}
}

#endif
