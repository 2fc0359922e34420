// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A PMU for an x86 guest of two CPUs that has none. It has one counter on each,
 * whose every event is a nanosecond, and it overflows in a real NMI: one CPU's
 * timer sends that to the other. Load it only once, as Linux 6.1 admits only
 * one such PMU in a boot.
 */
#include <asm/apic.h>
#include <asm/nmi.h>
#include <linux/module.h>
#include <linux/perf_event.h>

#define TIMER_MODE HRTIMER_MODE_REL_PINNED_HARD

struct unit {
	struct perf_event *event; /* or NULL */
	struct hrtimer timer;
	u64 period_ns;
};

static DEFINE_PER_CPU(struct unit, units);
static atomic_t overflows; /* those for which in_nmi() was true */

static int get_overflows(char *text, const struct kernel_param *unused)
{
	return sysfs_emit(text, "%d\n", atomic_read(&overflows));
}
module_param_call(overflows_in_nmi, NULL, get_overflows, NULL, 0444);

static int handle_nmi(unsigned int type, struct pt_regs *regs)
{
	struct perf_event *event = this_cpu_read(units.event);
	struct perf_sample_data data;

	if (!event || !is_sampling_event(event) ||
	    (user_mode(regs) ? event->attr.exclude_user :
			       event->attr.exclude_kernel))
		return NMI_HANDLED;
	if (in_nmi())
		atomic_inc(&overflows);
	perf_sample_data_init(&data, 0, event->attr.sample_period);
	event->overflow_handler(event, &data, regs);
	return NMI_HANDLED;
}

static enum hrtimer_restart send_nmi(struct hrtimer *timer)
{
	unsigned int other = !smp_processor_id();

	/* Linux 6.6 made this a static call. */
	if (cpu_online(other))
#ifdef apic_update_callback
		__apic_send_IPI_mask(cpumask_of(other), NMI_VECTOR);
#else
		apic->send_IPI_mask(cpumask_of(other), NMI_VECTOR);
#endif
	hrtimer_forward_now(timer, this_cpu_read(units.period_ns));
	return HRTIMER_RESTART;
}

static int init_event(struct perf_event *event)
{
	if (event->attr.type != PERF_TYPE_HARDWARE ||
	    event->attr.config > PERF_COUNT_HW_CACHE_REFERENCES)
		return -ENOENT;
	return 0;
}

static void read_event(struct perf_event *event)
{
	u64 now_ns = ktime_get_mono_fast_ns();

	local64_add(now_ns - local64_xchg(&event->hw.prev_count, now_ns),
		    &event->count);
}

static int add_event(struct perf_event *event, int flags)
{
	struct unit *unit = this_cpu_ptr(&units);

	if (unit->event)
		return -EAGAIN;
	local64_set(&event->hw.prev_count, ktime_get_mono_fast_ns());
	WRITE_ONCE(unit->event, event);
	unit->period_ns = event->attr.sample_period;
	if (unit->period_ns)
		hrtimer_start(&unit->timer, unit->period_ns, TIMER_MODE);
	return 0;
}

static void remove_event(struct perf_event *event, int flags)
{
	hrtimer_cancel(this_cpu_ptr(&units.timer));
	this_cpu_write(units.event, NULL);
	read_event(event);
}

/* These are for throttling, which only the kernel's own PMUs can ask for. */
static void start_or_stop(struct perf_event *event, int flags)
{
}

static struct pmu pmu = {
	.module = THIS_MODULE,
	.task_ctx_nr = perf_hw_context,
	.event_init = init_event,
	.add = add_event,
	.del = remove_event,
	.start = start_or_stop,
	.stop = start_or_stop,
	.read = read_event,
};

static int __init nmi_pmu_init(void)
{
	unsigned int cpu;
	int err;

	for_each_possible_cpu(cpu) {
		struct hrtimer *timer = per_cpu_ptr(&units.timer, cpu);

		hrtimer_init(timer, CLOCK_MONOTONIC, TIMER_MODE);
		timer->function = send_nmi;
	}
	err = register_nmi_handler(NMI_LOCAL, handle_nmi, 0, "nmi_pmu");
	if (err)
		return err;
	err = perf_pmu_register(&pmu, "cpu", PERF_TYPE_RAW);
	if (err)
		unregister_nmi_handler(NMI_LOCAL, "nmi_pmu");
	return err;
}

static void __exit nmi_pmu_exit(void)
{
	perf_pmu_unregister(&pmu);
	unregister_nmi_handler(NMI_LOCAL, "nmi_pmu");
}

module_init(nmi_pmu_init);
module_exit(nmi_pmu_exit);

MODULE_DESCRIPTION("A PMU that overflows in NMIs, for tests");
MODULE_LICENSE("GPL");
