// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Times every timer's handler, and the interrupts by which handlers wake their
 * readers. For a guest with one CPU. Its parameter "totals" has a line for
 * each: calls, nanoseconds and name. With bare_hz=N it also runs a timer that
 * does nothing but recur.
 */
#include <linux/hrtimer.h>
#include <linux/module.h>
#include <linux/sched/clock.h>
#include <linux/tracepoint.h>

#define HANDLERS 64

struct total {
	void *handler;
	u64 calls, ns;
	u64 began_ns;
};

static struct total timers[HANDLERS], wakeups;
/* One for soft interrupts, and one for the hard ones that may strike them. */
static struct total *running[2];
static struct hrtimer bare_timer;
static unsigned int bare_hz;
module_param(bare_hz, uint, 0);

static void begin(struct total *total)
{
	total->began_ns = sched_clock();
}

static void end(struct total *total)
{
	total->ns += sched_clock() - total->began_ns;
	total->calls++;
}

static void timer_begins(void *unused, struct hrtimer *timer, ktime_t *now)
{
	struct total *total = timers;

	while (total->handler && total->handler != timer->function &&
	       total < &timers[HANDLERS - 1])
		total++;
	total->handler = timer->function;
	running[!!in_hardirq()] = total;
	begin(total);
}

static void timer_ends(void *unused, struct hrtimer *timer)
{
	if (running[!!in_hardirq()])
		end(running[!!in_hardirq()]);
}

static void wakeup_begins(void *unused, int vector)
{
	begin(&wakeups);
}

static void wakeup_ends(void *unused, int vector)
{
	if (wakeups.began_ns)
		end(&wakeups);
}

static const struct {
	const char *name;
	void *probe;
} probes[] = {
	{ "hrtimer_expire_entry", timer_begins },
	{ "hrtimer_expire_exit", timer_ends },
	{ "irq_work_entry", wakeup_begins },
	{ "irq_work_exit", wakeup_ends },
};

static void attach(struct tracepoint *point, void *count)
{
	for (int i = 0; i < ARRAY_SIZE(probes); i++)
		if (!strcmp(point->name, probes[i].name) &&
		    !tracepoint_probe_register(point, probes[i].probe, NULL))
			++*(int *)count;
}

static void detach(struct tracepoint *point, void *unused)
{
	for (int i = 0; i < ARRAY_SIZE(probes); i++)
		if (!strcmp(point->name, probes[i].name))
			tracepoint_probe_unregister(point, probes[i].probe,
						    NULL);
}

static int get_totals(char *text, const struct kernel_param *param)
{
	int length = scnprintf(text, PAGE_SIZE, "%llu %llu wakeups\n",
			       wakeups.calls, wakeups.ns);

	for (int i = 0; i < HANDLERS && timers[i].handler; i++)
		length += scnprintf(text + length, PAGE_SIZE - length,
				    "%llu %llu %ps\n", timers[i].calls,
				    timers[i].ns, timers[i].handler);
	return length;
}

static const struct kernel_param_ops totals_ops = { .get = get_totals };
module_param_cb(totals, &totals_ops, NULL, 0444);

static enum hrtimer_restart bare(struct hrtimer *timer)
{
	hrtimer_forward_now(timer, NSEC_PER_SEC / bare_hz);
	return HRTIMER_RESTART;
}

static void meter_exit(void)
{
	hrtimer_cancel(&bare_timer);
	for_each_kernel_tracepoint(detach, NULL);
	tracepoint_synchronize_unregister();
}

static int __init meter_init(void)
{
	int count = 0;

	hrtimer_init(&bare_timer, CLOCK_MONOTONIC, HRTIMER_MODE_REL_HARD);
	bare_timer.function = bare;
	for_each_kernel_tracepoint(attach, &count);
	if (count != ARRAY_SIZE(probes)) {
		meter_exit();
		return -ENOENT;
	}
	if (bare_hz)
		hrtimer_start(&bare_timer, 0, HRTIMER_MODE_REL_HARD);
	return 0;
}

module_init(meter_init);
module_exit(meter_exit);
MODULE_DESCRIPTION("Times the handlers of timers");
MODULE_LICENSE("GPL");
