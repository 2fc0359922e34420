/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The events to count: NAME[:MASK[:KERNEL[:USER]]], or the default. */
#ifndef UTILS_OCOUNT_EVENTS_H
#define UTILS_OCOUNT_EVENTS_H

#include "libop/events/counter.h"
#include "utils/ocount/target.h"

struct ocount_event {
	char label[OP_EVENT_TEXT_MAX]; /* as the user wrote it */
	struct op_event event;
};

typedef OP_VEC(struct ocount_event) ocount_events;

/**
 * Fill @events with those of @texts that this user can count of
 * @target. Whatever is less than was asked for is told to @warnings.
 */
OP_MUST_CHECK struct op_error *
ocount_events_choose(const struct op_strings *texts,
		     const struct ocount_target *target,
		     const struct op_warnings *warnings, ocount_events *events);

/** perf_event_open(): a descriptor, or -errno. */
int ocount_event_open(struct perf_event_attr *attr, pid_t tid, int cpu);

#endif
