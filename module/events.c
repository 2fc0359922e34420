// SPDX-License-Identifier: GPL-2.0-or-later
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "counter.h"
#include "events.h"
#include "pmu.h"
#include "ring.h"
#include "timer.h"
#include "waits.h"

#define EVENT_FLAGS (OPROFILE_EVENT_KERNEL | OPROFILE_EVENT_USER)

static struct op_plan *running; /* NULL while stopped */
static u32 failed_event;

/* For the timer and for waits, of which a plan has one each: in *@place. */
static int add_periodic(const struct oprofile_event **place,
			const struct oprofile_event *event)
{
	if (*place || event->period < OPROFILE_TIMER_MIN_PERIOD_NS ||
	    event->period > OPROFILE_TIMER_MAX_PERIOD_NS || event->counters ||
	    event->nr_counters)
		return -EINVAL;
	*place = event;
	return 0;
}

static int fetch_counters(const struct oprofile_event *event,
			  struct oprofile_counter *counters)
{
	int err = 0;

	if (op_timer_only)
		return -EPERM;
	if (!event->nr_counters || event->nr_counters > OPROFILE_MAX_COUNTERS)
		return -EINVAL;
	if (copy_from_user(counters, u64_to_user_ptr(event->counters),
			   event->nr_counters * sizeof(*counters)))
		return -EFAULT;
	for (u32 i = 0; i < event->nr_counters && !err; i++)
		err = op_pmu_check(&counters[i], event->period);
	return err;
}

static int add_event(struct op_plan *plan, const struct oprofile_event *event)
{
	u32 index = plan->nr_events++;

	plan->events[index] = *event;
	if (!event->flags || event->flags & ~EVENT_FLAGS ||
	    memchr_inv(event->reserved, 0, sizeof(event->reserved)))
		return -EINVAL;
	switch (event->type) {
	case OPROFILE_EVENT_COUNTER:
		plan->has_counters = true;
		return fetch_counters(event, plan->counters[index]);
	case OPROFILE_EVENT_TIMER:
		return add_periodic(&plan->timer, &plan->events[index]);
	case OPROFILE_EVENT_WAITS:
		if (!op_rings_take_stacks())
			return -EINVAL;
		return add_periodic(&plan->waits, &plan->events[index]);
	default:
		return -EOPNOTSUPP;
	}
}

static int make_plan(struct op_plan *plan, const struct oprofile_start *request)
{
	if (!request->nr_events || request->nr_events > OPROFILE_MAX_EVENTS ||
	    request->flags & ~OPROFILE_START_TRIAL ||
	    memchr_inv(request->reserved, 0, sizeof(request->reserved)))
		return -EINVAL;
	plan->trial = request->flags & OPROFILE_START_TRIAL;
	for (u32 i = 0; i < request->nr_events; i++) {
		int err = add_event(plan, &request->events[i]);

		if (err) {
			failed_event = i + 1;
			return err;
		}
	}
	return 0;
}

static int run_plan(const struct op_plan *plan)
{
	int err = 0;

	if (plan->has_counters)
		err = op_counters_start(plan, &failed_event);
	if (!err && plan->timer && !plan->trial)
		err = op_timer_start(plan->timer, plan->timer - plan->events);
	if (!err && plan->waits) {
		u8 index = plan->waits - plan->events;

		err = plan->trial ? op_waits_check() :
				    op_waits_start(plan->waits, index);
		if (err)
			failed_event = index + 1;
	}
	return err;
}

int op_events_start(const struct oprofile_start *request)
{
	int err;

	failed_event = 0;
	if (!op_rings_are_set_up())
		return -ENXIO;
	if (running)
		return -EBUSY;
	running = kzalloc(sizeof(*running), GFP_KERNEL);
	if (!running)
		return -ENOMEM;
	err = make_plan(running, request) ?: run_plan(running);
	if (err || running->trial)
		op_events_stop();
	return err;
}

void op_events_stop(void)
{
	op_waits_stop();
	op_timer_stop();
	op_counters_stop();
	kfree(running);
	running = NULL;
}

u32 op_events_failed(void)
{
	return READ_ONCE(failed_event);
}
