/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Why the kernel would not open an event. */
#include <errno.h>

#include "libop/events/source.h"

#define WHAT_WORKS                                                              \
	"use --event=default, which falls back on " OP_EVENT_TIMER              \
	", or a software event such as cpu-clock or page-faults; ophelp lists " \
	"what this machine can count"

bool op_event_needs_pmu(const struct op_event *event)
{
	uint32_t type = event->counters[0].type;

	return type == PERF_TYPE_HARDWARE || type == PERF_TYPE_HW_CACHE ||
	       type == PERF_TYPE_RAW;
}

bool op_event_only_in_kernel(const struct op_event *event)
{
	const struct op_counter *counter = event->counters;

	return counter->type == PERF_TYPE_SOFTWARE &&
	       (counter->config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
		counter->config == PERF_COUNT_SW_CPU_MIGRATIONS ||
		counter->config == PERF_COUNT_SW_CGROUP_SWITCHES);
}

static const struct reason {
	int code;
	const char *cause, *remedy;
} reasons[] = {
	{ ENOENT, "this CPU has no such event", WHAT_WORKS },
	{ ENODEV, "this CPU has no such event", WHAT_WORKS },
	{ EINVAL, "its PMU does not take it in this form", WHAT_WORKS },
	{ EOPNOTSUPP, "its PMU cannot sample it, or not in this form",
	  WHAT_WORKS },
	{ EACCES, "permission denied",
	  "run as root, or lower the sysctl kernel.perf_event_paranoid" },
	{ EPERM, "permission denied",
	  "run as root, or lower the sysctl kernel.perf_event_paranoid; a container must allow perf_event_open" },
	{ EBUSY, "another program holds the counters",
	  "end that program, or use the event " OP_EVENT_TIMER },
	{ ENOSPC, "no counter is free",
	  "give fewer events, or set the sysctl kernel.nmi_watchdog to 0" },
	{ EMFILE, "too many files are open", "raise the limit with ulimit -n" },
	{ ENOSYS, "this kernel has no perf_event",
	  "use a kernel with CONFIG_PERF_EVENTS" },
};

static const struct reason no_pmu = {
	0,
	"this machine has no hardware counters (no PMU, as in most virtual machines)",
	WHAT_WORKS
};

static const struct reason *reason_for(const struct op_event *event, int code)
{
	struct op_pmus pmus;

	op_pmus_read(OP_PMU_ROOT, &pmus);
	/* Without sysfs, nothing is known of PMUs. */
	if (!pmus.count && op_event_needs_pmu(event) &&
	    (code == ENOENT || access(OP_PMU_ROOT, F_OK) == 0))
		return &no_pmu;
	for (size_t i = 0; i < OP_COUNT(reasons); i++)
		if (reasons[i].code == code)
			return &reasons[i];
	return NULL;
}

struct op_error *op_event_explain(const struct op_event *event, int code)
{
	const struct reason *reason = reason_for(event, code);

	if (!reason)
		return op_error_new(code, WHAT_WORKS, "cannot count event %s",
				    event->name);
	return op_error_new(0, reason->remedy, "cannot count event %s: %s",
			    event->name, reason->cause);
}
