// SPDX-License-Identifier: GPL-2.0-or-later
#include <linux/irq_work.h>

#include "pmu.h"

static u64 least_period(const struct oprofile_counter *counter)
{
	if (counter->type != PERF_TYPE_SOFTWARE)
		return OPROFILE_HARDWARE_MIN_PERIOD;
	if (counter->config == PERF_COUNT_SW_CPU_CLOCK ||
	    counter->config == PERF_COUNT_SW_TASK_CLOCK)
		return OPROFILE_TIMER_MIN_PERIOD_NS;
	return 1;
}

int op_pmu_check(const struct oprofile_counter *counter, u64 period)
{
	/* One of these within the sampling path would feed itself for ever. */
	if (counter->type == PERF_TYPE_TRACEPOINT ||
	    counter->type == PERF_TYPE_BREAKPOINT)
		return -EOPNOTSUPP;
	/* By the next tick, another file might be at a sample's address. */
	if (!arch_irq_work_has_interrupt())
		return -EOPNOTSUPP;
	if (counter->flags & ~OPROFILE_COUNTER_EVERYWHERE ||
	    period < least_period(counter) || period > S64_MAX)
		return -EINVAL;
	return 0;
}

/* perf_event_open() refuses a PMU without an interrupt; this way in does not.
 */
static bool can_sample(const struct pmu *pmu, u32 type)
{
	return type == PERF_TYPE_SOFTWARE ||
	       (pmu->task_ctx_nr == perf_hw_context &&
		!(pmu->capabilities & PERF_PMU_CAP_NO_INTERRUPT));
}

struct perf_event *op_pmu_open(const struct oprofile_event *event,
			       const struct oprofile_counter *counter,
			       unsigned int cpu,
			       perf_overflow_handler_t handler, void *context)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = counter->type,
		.config = counter->config,
		.config1 = counter->config1,
		.config2 = counter->config2,
		.sample_period = event->period,
		.disabled = 1,
		.exclude_kernel = !(event->flags & OPROFILE_EVENT_KERNEL),
		.exclude_hv = !(event->flags & OPROFILE_EVENT_KERNEL),
		.exclude_user = !(event->flags & OPROFILE_EVENT_USER),
	};
	struct perf_event *perf = perf_event_create_kernel_counter(
		&attr, cpu, NULL, handler, context);

	if (IS_ERR(perf) || can_sample(perf->pmu, counter->type))
		return perf;
	perf_event_release_kernel(perf);
	return ERR_PTR(-EOPNOTSUPP);
}

const char *op_pmu_name(void)
{
	static const struct oprofile_event event = {
		.flags = OPROFILE_EVENT_KERNEL | OPROFILE_EVENT_USER,
		.period = 1000000,
	};
	static const struct oprofile_counter cycles = {
		.type = PERF_TYPE_HARDWARE,
		.config = PERF_COUNT_HW_CPU_CYCLES,
	};
	static char name[32];
	struct perf_event *perf = op_pmu_open(
		&event, &cycles, cpumask_first(cpu_online_mask), NULL, NULL);

	if (IS_ERR(perf))
		return NULL;
	strscpy(name, perf->pmu->name ?: "cpu", sizeof(name));
	perf_event_release_kernel(perf);
	return name;
}
