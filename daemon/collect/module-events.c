// SPDX-License-Identifier: GPL-2.0-or-later
#include "daemon/collect/module-events.h"

#include <errno.h>
#include <sys/ioctl.h>

#include "module/oprofile_uapi.h"

_Static_assert(OP_EVENTS_MAX <= OPROFILE_MAX_EVENTS &&
		       OP_EVENT_PMUS_MAX <= OPROFILE_MAX_COUNTERS,
	       "the module must have room for every event");

static struct oprofile_counter counter_of(const struct op_counter *counter)
{
	struct oprofile_counter request = {
		.flags = counter->everywhere ? OPROFILE_COUNTER_EVERYWHERE : 0,
		.type = counter->type,
		.config = counter->config,
		.config1 = counter->config1,
		.config2 = counter->config2,
	};

	for (int cpu = 0; cpu < OPROFILE_COUNTER_CPUS; cpu++)
		if (CPU_ISSET(cpu, &counter->cpus))
			request.cpus[cpu / 64] |= 1ULL << (cpu % 64);
	return request;
}

/* The result points to @counters, which this fills. */
static struct oprofile_event event_of(const struct op_event *event,
				      struct oprofile_counter *counters)
{
	struct oprofile_event request = {
		.type = OPROFILE_EVENT_TIMER,
		.flags = (event->kernel ? OPROFILE_EVENT_KERNEL : 0) |
			 (event->user ? OPROFILE_EVENT_USER : 0),
		.period = event->period,
	};

	if (event->timer)
		return request;
	request.type = OPROFILE_EVENT_COUNTER;
	request.counters = (uintptr_t)counters;
	request.nr_counters = event->counter_count;
	for (size_t i = 0; i < event->counter_count; i++)
		counters[i] = counter_of(&event->counters[i]);
	return request;
}

static struct op_error *explain_waits(int code)
{
	if (code == EOPNOTSUPP)
		return op_error_new(
			0, "install the module of this release, and load it",
			"the loaded module cannot record waits");
	if (code == ENODEV)
		return op_error_new(
			0, "use --collector=perf",
			"the module cannot record waits: this kernel has no tracepoints");
	return op_error_new(code, "use --collector=perf",
			    "the module cannot record waits");
}

static struct op_error *explain(int device, const struct op_event *events,
				size_t count, int code)
{
	struct oprofile_info info;

	if (ioctl(device, OPROFILE_IOC_INFO, &info) < 0 || !info.failed_event)
		return op_error_new(
			code,
			code == ENOMEM ? "choose a smaller --cpu-buffer-size" :
					 NULL,
			"the module cannot start sampling");
	if (info.failed_event > count)
		return explain_waits(code);

	const struct op_event *event = &events[info.failed_event - 1];

	if (!event->timer && info.flags & OPROFILE_INFO_TIMER_ONLY)
		return op_error_new(
			0,
			"use --event=default, or load the module again without timer=1",
			"cannot count %s: the module was loaded with timer=1",
			event->name);
	return op_event_explain(event, code);
}

static struct op_error *add_waits(struct oprofile_start *start,
				  uint64_t period_ns)
{
	if (start->nr_events == OPROFILE_MAX_EVENTS)
		return op_error_new(
			0, "leave an event out, or use --collector=perf",
			"the module takes at most %d events beside --off-cpu",
			OPROFILE_MAX_EVENTS - 1);
	start->events[start->nr_events++] = (struct oprofile_event){
		.type = OPROFILE_EVENT_WAITS,
		.flags = OPROFILE_EVENT_KERNEL | OPROFILE_EVENT_USER,
		.period = period_ns,
	};
	return NULL;
}

struct op_error *opd_module_events_start(int device,
					 const struct opd_module_events *events,
					 uint32_t flags)
{
	struct oprofile_counter counters[OP_EVENTS_MAX][OP_EVENT_PMUS_MAX];
	struct oprofile_start start = { .nr_events = events->count,
					.flags = flags };

	for (size_t i = 0; i < events->count; i++)
		start.events[i] = event_of(&events->at[i], counters[i]);
	if (events->wait_period_ns)
		OP_TRY(add_waits(&start, events->wait_period_ns));
	if (ioctl(device, OPROFILE_IOC_START, &start) < 0)
		return explain(device, events->at, events->count, errno);
	return NULL;
}
