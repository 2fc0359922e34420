/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "libdb/throttle.h"

#include <string.h>

#include "libop/event.h"
#include "libutil/clock.h"

#define OR_SYSCTL ", or raise the sysctl kernel.perf_event_max_sample_rate"

/* The CPU time that one sample stands for; 0 if that is not known. */
static double sample_ns(const struct odb_exposure *exposure)
{
	const struct odb_event *event = exposure->event;

	if (exposure->event_count != 1)
		return 0;
	if (event->unit == ODB_UNIT_NANOSECONDS)
		return (double)event->period;
	if (exposure->cpu_khz && op_event_is_cycles(event->name))
		return 1e6 * (double)event->period / (double)exposure->cpu_khz;
	return 0;
}

static const char *remedy(const struct odb_exposure *exposure)
{
	if (exposure->event_count == 1 &&
	    strcmp(exposure->event->name, OP_EVENT_TIMER) == 0)
		return "record with a lower --frequency" OR_SYSCTL;
	if (exposure->event_count > 1)
		return "record fewer events, which may be sharing counters, or larger counts" OR_SYSCTL;
	return "record with a larger count in the event (for the default, a lower --frequency)" OR_SYSCTL;
}

struct op_error *odb_throttle_warning(const char *what,
				      const struct odb_ledger *ledger,
				      const struct odb_exposure *exposure)
{
	if (!ledger->throttled_ns)
		return NULL;

	double lost_ns = (double)ledger->throttled_ns;
	double sampled_ns = sample_ns(exposure) * (double)ledger->taken;
	/* Failing that, no event can have run for longer than every CPU did. */
	double all_ns = sampled_ns > 0 ? sampled_ns + lost_ns :
					 exposure->cpu_ns *
						 (double)exposure->event_count;

	return op_error_new(
		0, remedy(exposure),
		"the kernel throttled %s for %.3g s of CPU time, which lost %s %.3g%% of the samples",
		what, lost_ns / OP_NS_PER_S,
		sampled_ns > 0 ? "about" : "at least",
		100 * lost_ns / OP_MAX(all_ns, lost_ns));
}
