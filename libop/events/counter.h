/* SPDX-License-Identifier: GPL-2.0-or-later */
/* An event as the kernel knows it. These structs own no memory. */
#ifndef LIBOP_EVENTS_COUNTER_H
#define LIBOP_EVENTS_COUNTER_H

#include <linux/perf_event.h>
#include <sched.h>
#include <stdbool.h>
#include <stdint.h>

#include "libop/event.h"
#include "libutil/vec.h"

#define OP_EVENTS_MAX 16
#define OP_EVENT_PMUS_MAX 4
#define OP_EVENT_TEXT_MAX 256

/** One event on one PMU, in the terms of struct perf_event_attr. */
struct op_counter {
	uint32_t type;
	uint64_t config, config1, config2;
	bool everywhere; /* else only on @cpus */
	cpu_set_t cpus;
};

struct op_event {
	char name[OP_EVENT_WORD_MAX];
	char description[OP_EVENT_TEXT_MAX];
	uint64_t code, unit_mask;
	char unit_mask_text[OP_EVENT_TEXT_MAX];
	uint64_t period; /* events for each sample; a clock's are nanoseconds */
	uint64_t least_period; /* below it, sampling could stall the machine */
	bool kernel, user; /* where it counts */
	bool timer; /* TIMER, whose counter is perf_event's cpu-clock */
	bool clock; /* it counts nanoseconds */
	/* A hybrid CPU has one for each kind of core, and they add up. */
	size_t counter_count;
	struct op_counter counters[OP_EVENT_PMUS_MAX];
};

/** TIMER, firing @frequency_hz times a second. */
struct op_event op_event_timer(uint64_t frequency_hz);

/**
 * Find the event of @spec on this machine. A count of 0 takes the event's
 * default. An unknown name is an error that suggests the nearest ones.
 */
OP_MUST_CHECK struct op_error *
op_event_resolve(const struct op_event_spec *spec, struct op_event *ret);

/** Why @event would not open, with the errno @code, and what would work. */
OP_MUST_CHECK struct op_error *op_event_explain(const struct op_event *event,
						int code);

/** The size, type, configs and exclusions of @counter; all else is zero. */
static inline struct perf_event_attr
op_counter_attr(const struct op_event *event, const struct op_counter *counter)
{
	return (struct perf_event_attr){
		.size = sizeof(struct perf_event_attr),
		.type = counter->type,
		.config = counter->config,
		.config1 = counter->config1,
		.config2 = counter->config2,
		.exclude_kernel = !event->kernel,
		.exclude_hv = !event->kernel,
		.exclude_user = !event->user,
	};
}

/** The counter of @event that works on @cpu, or NULL. */
static inline const struct op_counter *
op_event_counter(const struct op_event *event, int cpu)
{
	for (size_t i = 0; i < event->counter_count; i++)
		if (event->counters[i].everywhere ||
		    CPU_ISSET(cpu, &event->counters[i].cpus))
			return &event->counters[i];
	return NULL;
}

#endif
