// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Opening or closing a software counter takes the CPU hotplug lock, so hotplug
 * callbacks can do neither. perf itself detaches the counters of a CPU that
 * goes offline; when it is back, a worker replaces them.
 */
#define pr_fmt(format) KBUILD_MODNAME ": " format

#include <linux/cpuhotplug.h>
#include <linux/slab.h>

#include "compat/workqueue.h"
#include "counter.h"
#include "pmu.h"
#include "ring.h"
#include "stage.h"

/* What perf puts in hw.interrupts when it stops a counter until the next tick.
 */
#define THROTTLED (~0ULL)

/* One event on one CPU. */
struct counter {
	struct perf_event *perf; /* or NULL */
	u8 event;
	u64 throttled_at_ns; /* 0 unless its last sample throttled it */
	u64 unscheduled_ns; /* how much of that is in the total */
	u64 refused_at_ns; /* if it would not open: the total covers up to here
			    */
};

/* Guards the counters. Hotplug callbacks and handlers do without it. */
static DEFINE_MUTEX(lock);
static const struct op_plan *plan; /* NULL while stopped */
static struct counter (*counters)[OPROFILE_MAX_EVENTS]; /* for each CPU */
static struct cpumask cpus_up, cpus_new;
static int hotplug_state;
static unsigned long accounted_jiffies;
static atomic64_t throttled_ns;

/* Any context. perf does not say when it ends, but the next sample is near. */
static void end_throttling(struct counter *counter, u64 now_ns)
{
	if (likely(!counter->throttled_at_ns))
		return;
	atomic64_add(min_t(u64, now_ns - counter->throttled_at_ns, TICK_NSEC),
		     &throttled_ns);
	counter->throttled_at_ns = 0;
}

/*
 * Any context. perf has applied the kernel and user flags; a sample that skids
 * over the boundary is kept, since its events were counted.
 */
static void overflow(struct perf_event *perf, struct perf_sample_data *data,
		     struct pt_regs *regs)
{
	struct counter *counter = perf->overflow_handler_context;
	u64 now_ns = ktime_get_mono_fast_ns();

	end_throttling(counter, now_ns);
	if (unlikely(perf->hw.interrupts == THROTTLED))
		counter->throttled_at_ns = now_ns;
	op_stage_add(counter->event, regs, now_ns);
}

/* Adds the time that @counter has been off its PMU since the last call. */
static void account(struct counter *counter, unsigned int cpu)
{
	u64 enabled_ns, running_ns, now_ns = ktime_get_ns();

	lockdep_assert_held(&lock);
	if (counter->refused_at_ns) {
		if (cpumask_test_cpu(cpu, &cpus_up))
			atomic64_add(now_ns - counter->refused_at_ns,
				     &throttled_ns);
		counter->refused_at_ns = now_ns;
	}
	if (!counter->perf || is_software_event(counter->perf))
		return;
	perf_event_read_value(counter->perf, &enabled_ns, &running_ns);
	if (enabled_ns > running_ns + counter->unscheduled_ns) {
		atomic64_add(enabled_ns - running_ns - counter->unscheduled_ns,
			     &throttled_ns);
		counter->unscheduled_ns = enabled_ns - running_ns;
	}
}

static void close_counter(struct counter *counter, unsigned int cpu)
{
	if (counter->perf)
		perf_event_disable(counter->perf);
	account(counter, cpu);
	if (counter->perf)
		perf_event_release_kernel(counter->perf);
	end_throttling(counter, ktime_get_mono_fast_ns());
	counter->perf = NULL;
	counter->unscheduled_ns = 0;
	counter->refused_at_ns = 0;
}

static void enable_counter(struct counter *counter, unsigned int cpu)
{
	if (counter->perf && !plan->trial)
		perf_event_enable(counter->perf);
}

static void for_all_counters(void (*visit)(struct counter *, unsigned int))
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		for (u32 event = 0; event < plan->nr_events; event++)
			visit(&counters[cpu][event], cpu);
}

/* NULL if @event does not count on this kind of core, or is the timer. */
static const struct oprofile_counter *wanted_on(u32 event, unsigned int cpu)
{
	for (u32 i = 0; i < plan->events[event].nr_counters; i++) {
		const struct oprofile_counter *one = &plan->counters[event][i];

		if (one->flags & OPROFILE_COUNTER_EVERYWHERE ||
		    (cpu < OPROFILE_COUNTER_CPUS &&
		     one->cpus[cpu / 64] & BIT_ULL(cpu % 64)))
			return one;
	}
	return NULL;
}

static int open_counter(u32 event, unsigned int cpu)
{
	const struct oprofile_counter *wanted = wanted_on(event, cpu);
	struct counter *counter = &counters[cpu][event];
	struct perf_event *perf;

	lockdep_assert_held(&lock);
	if (!wanted)
		return 0;
	counter->event = event;
	perf = op_pmu_open(&plan->events[event], wanted, cpu, overflow,
			   counter);
	if (!IS_ERR(perf))
		counter->perf = perf;
	/* It is no failure if the CPU has left meanwhile. */
	if (!cpumask_test_cpu(cpu, &cpus_up) ||
	    cpumask_test_cpu(cpu, &cpus_new))
		return 0;
	return PTR_ERR_OR_ZERO(perf);
}

static void renew_counter(u32 event, unsigned int cpu)
{
	struct counter *counter = &counters[cpu][event];
	int err;

	close_counter(counter, cpu);
	err = open_counter(event, cpu);
	if (err) {
		pr_warn("event %u cannot count on CPU %u: error %d\n", event,
			cpu, err);
		counter->refused_at_ns = ktime_get_ns();
	}
	enable_counter(counter, cpu);
}

static void renew_new_cpus(struct work_struct *work)
{
	unsigned int cpu;

	mutex_lock(&lock);
	for_each_possible_cpu(cpu)
		if (cpumask_test_and_clear_cpu(cpu, &cpus_new))
			for (u32 event = 0; event < plan->nr_events; event++)
				renew_counter(event, cpu);
	mutex_unlock(&lock);
}

static DECLARE_WORK(renewal, renew_new_cpus);

/* Runs on @cpu, in its hotplug thread, once perf is ready there. */
static int cpu_came(unsigned int cpu)
{
	int err = op_ring_create(cpu) ?: op_stage_create(cpu);

	if (err)
		return err;
	cpumask_set_cpu(cpu, &cpus_up);
	cpumask_test_and_set_cpu(cpu, &cpus_new); /* a barrier too */
	queue_work(system_dfl_wq, &renewal);
	return 0;
}

/* Likewise, before perf leaves. */
static int cpu_leaves(unsigned int cpu)
{
	cpumask_clear_cpu(cpu, &cpus_up);
	return 0;
}

static int open_all(u32 *failed)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		if (!cpumask_test_and_clear_cpu(cpu, &cpus_new))
			continue;
		for (u32 event = 0; event < plan->nr_events; event++) {
			int err = open_counter(event, cpu);

			if (err) {
				*failed = event + 1;
				return err;
			}
		}
	}
	return 0;
}

int op_counters_start(const struct op_plan *new_plan, u32 *failed)
{
	int err;

	counters = kvcalloc(nr_cpu_ids, sizeof(*counters), GFP_KERNEL);
	if (!counters)
		return -ENOMEM;
	plan = new_plan;
	accounted_jiffies = jiffies;

	mutex_lock(&lock);
	err = cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, "oprofile/counter:online",
				cpu_came, cpu_leaves);
	if (err >= 0) {
		hotplug_state = err;
		err = open_all(failed);
	}
	if (err)
		cpumask_clear(&cpus_new);
	else
		for_all_counters(enable_counter);
	mutex_unlock(&lock);
	return err;
}

void op_counters_stop(void)
{
	if (!plan)
		return;
	if (hotplug_state)
		cpuhp_remove_state_nocalls(hotplug_state);
	hotplug_state = 0;
	cancel_work_sync(&renewal);

	mutex_lock(&lock);
	for_all_counters(close_counter);
	mutex_unlock(&lock);
	/* Closing may have interrupted a software event on its way to us. */
	synchronize_rcu();
	op_stages_destroy();
	cpumask_clear(&cpus_up);
	cpumask_clear(&cpus_new);
	kvfree(counters);
	plan = NULL;
}

u64 op_counters_sync(void)
{
	/* Reading a counter interrupts its CPU, so that is done seldom. */
	if (plan && time_after(jiffies, accounted_jiffies + HZ)) {
		accounted_jiffies = jiffies;
		mutex_lock(&lock);
		for_all_counters(account);
		mutex_unlock(&lock);
	}
	op_stages_flush();
	return atomic64_read(&throttled_ns);
}

void op_counters_clear(void)
{
	atomic64_set(&throttled_ns, 0);
}
