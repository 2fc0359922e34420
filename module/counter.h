/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Counter events: in-kernel perf counters on each online CPU. Everything here
 * is for process context, under the device's lock.
 */
#ifndef OP_COUNTER_H
#define OP_COUNTER_H

#include "oprofile_uapi.h"

/* A START request, checked, with the counters that it points to. */
struct op_plan {
	u32 nr_events;
	bool trial; /* open the counters, but leave them disabled */
	const struct oprofile_event *timer; /* one of @events, or NULL */
	const struct oprofile_event *waits; /* likewise */
	bool has_counters;
	struct oprofile_event events[OPROFILE_MAX_EVENTS];
	struct oprofile_counter counters[OPROFILE_MAX_EVENTS]
					[OPROFILE_MAX_COUNTERS];
};

/*
 * CPUs that come online later get counters too. If an event will not open,
 * *@failed is 1 + its index. Whatever the result, @plan is borrowed until
 * op_counters_stop(), which must follow.
 */
int op_counters_start(const struct op_plan *plan, u32 *failed);

/* Every sample is in its ring after it. Harmless when stopped. */
void op_counters_stop(void);

/* Does the work of SYNC, and returns oprofile_sync.throttled_ns. */
u64 op_counters_sync(void);

/* While stopped. Makes that total begin again. */
void op_counters_clear(void);

#endif
