// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Time is cut into cells of one period, and the timer fires at a random moment
 * of each. So the mean rate is exact, and work that recurs at any period is hit
 * as often as its share of the time says.
 */
#include <asm/irq_regs.h>
#include <linux/cpuhotplug.h>
#include <linux/math64.h>
#include <linux/percpu.h>
#include <linux/prandom.h>
#include <linux/random.h>

#include "compat/hrtimer.h"
#include "ring.h"
#include "sample.h"
#include "timer.h"

#define TIMER_MODE HRTIMER_MODE_ABS_PINNED_HARD

struct ticker {
	struct hrtimer hrtimer;
	u64 cell_ns; /* the start of the cell in which it fires next */
	struct rnd_state random; /* get_random_u32() takes a sleeping lock */
};

static DEFINE_PER_CPU(struct ticker, timers);
static u8 event_index __read_mostly;
static u32 event_flags __read_mostly;
static u32 period_ns __read_mostly;
static int hotplug_state; /* 0 while stopped */

/* The interrupted code always gets a little time between two samples. */
static ktime_t pick_expiry(struct ticker *timer, u64 now_ns)
{
	u32 jitter_ns =
		reciprocal_scale(prandom_u32_state(&timer->random), period_ns);

	return ns_to_ktime(
		max(timer->cell_ns + jitter_ns, now_ns + period_ns / 8));
}

/*
 * IRQ context. Cells that went by while interrupts were off, or the virtual
 * CPU was not running, are skipped: making up for them would credit their time
 * to whatever runs now.
 */
static void next_cell(struct ticker *timer, u64 now_ns)
{
	timer->cell_ns += period_ns;
	if (unlikely(now_ns >= timer->cell_ns + period_ns)) {
		u64 missed_ns =
			div_u64(now_ns - timer->cell_ns, period_ns) * period_ns;

		timer->cell_ns += missed_ns;
		op_ring_miss(missed_ns);
	}
}

/* IRQ context. @regs may be NULL. */
static void take_sample(struct pt_regs *regs, u64 now_ns)
{
	struct op_capture capture;

	if (unlikely(!regs)) {
		op_ring_lose(OPROFILE_LOST_NO_REGS);
	} else if (event_flags & (user_mode(regs) ? OPROFILE_EVENT_USER :
						    OPROFILE_EVENT_KERNEL)) {
		op_sample_capture(&capture, event_index, regs, now_ns);
		op_sample_store(&capture);
	}
}

/* IRQ context. */
static enum hrtimer_restart fire(struct hrtimer *hrtimer)
{
	struct ticker *timer = container_of(hrtimer, struct ticker, hrtimer);
	u64 now_ns = ktime_get_ns();

	take_sample(get_irq_regs(), now_ns);
	next_cell(timer, now_ns);
	hrtimer_set_expires(hrtimer, pick_expiry(timer, now_ns));
	return HRTIMER_RESTART;
}

/* Runs on @cpu, in its hotplug thread. */
static int start_cpu(unsigned int cpu)
{
	struct ticker *timer = per_cpu_ptr(&timers, cpu);
	int err = op_ring_create(cpu);

	if (err)
		return err;
	prandom_seed_state(&timer->random, get_random_u64());
	hrtimer_setup(&timer->hrtimer, fire, CLOCK_MONOTONIC, TIMER_MODE);
	timer->cell_ns = ktime_get_ns();
	hrtimer_start(&timer->hrtimer, pick_expiry(timer, timer->cell_ns),
		      TIMER_MODE);
	return 0;
}

/* Runs before a CPU that goes offline would pass its timers to another. */
static int stop_cpu(unsigned int cpu)
{
	hrtimer_cancel(&per_cpu_ptr(&timers, cpu)->hrtimer);
	return 0;
}

int op_timer_start(const struct oprofile_event *event, u8 index)
{
	int state;

	period_ns = event->period;
	event_index = index;
	event_flags = event->flags;
	state = cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, "oprofile/timer:online",
				  start_cpu, stop_cpu);
	if (state < 0)
		return state;
	hotplug_state = state;
	return 0;
}

void op_timer_stop(void)
{
	if (hotplug_state)
		cpuhp_remove_state(hotplug_state);
	hotplug_state = 0;
}
