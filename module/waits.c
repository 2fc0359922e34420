// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A wait is sampled as it ends, when its length is known and its stack is still
 * the same. The probe runs under the runqueue lock, before the thread has its
 * memory back. So it notes only the kernel's side, and raises an interrupt,
 * which strikes as the switch ends and copies the user stack.
 */
#include <linux/cpuhotplug.h>
#include <linux/irq_work.h>
#include <linux/percpu.h>
#include <linux/slab.h>
#include <linux/timekeeping.h>
#include <linux/tracepoint.h>
#include <trace/events/sched.h>

#include "ring.h"
#include "rollcall.h"
#include "sample.h"
#include "thinning.h"
#include "waiters.h"
#include "waits.h"

/* More than one is needed only if the interrupt comes late. */
#define ENDINGS 4

struct ending {
	struct op_capture capture;
	struct op_parked parked;
};

/* Only its own CPU touches it, with interrupts off. */
struct endings {
	struct irq_work work;
	unsigned int count;
	struct ending at[ENDINGS];
};

static DEFINE_PER_CPU(struct endings *, cpu_endings);
static u8 event_index __read_mostly;
static int hotplug_state; /* 0 while stopped */

/* IRQ context. A thread that has moved on no longer has that user stack. */
static void store_endings(struct irq_work *work)
{
	struct endings *endings = container_of(work, struct endings, work);

	for (unsigned int i = 0; i < endings->count; i++) {
		struct op_capture *capture = &endings->at[i].capture;
		struct op_parked *parked = &endings->at[i].parked;
		bool is_there = op_sample_is_current(capture) &&
				op_stack_is_unmoved(parked);

		op_stack_capture_parked(&capture->stack, parked,
					is_there ? current : NULL);
		op_sample_store(capture);
	}
	endings->count = 0;
}

/* Under the runqueue lock. */
static void end_wait(struct task_struct *task, u64 now_ns)
{
	struct endings *endings = this_cpu_read(cpu_endings);
	struct oprofile_wait wait;
	struct ending *ending;

	if (!op_waiter_end(task, now_ns, &wait))
		return;
	op_thinning_charge(now_ns);
	if (endings->count == ENDINGS) {
		op_ring_lose(OPROFILE_LOST_OVERFLOW);
		return;
	}
	ending = &endings->at[endings->count++];
	op_sample_capture_parked(&ending->capture, event_index, task,
				 &ending->parked, now_ns);
	ending->capture.wait = wait;
	irq_work_queue(&endings->work);
}

/* Under the runqueue lock. @state is stale if a signal cut the sleep short. */
static void on_switch(void *unused, bool preempted, struct task_struct *prev,
		      struct task_struct *next, unsigned int state)
{
	u64 now_ns = ktime_get_mono_fast_ns();

	if (unlikely(state & TASK_DEAD))
		op_waiter_forget(prev);
	else if (prev->pid)
		op_waiter_add(prev, preempted || task_is_running(prev), now_ns);
	if (next->pid)
		end_wait(next, now_ns);
}

/* Under the runqueue lock, unless @task wakes itself. */
static void on_wakeup(void *unused, struct task_struct *task)
{
	if (task != current)
		op_waiter_wake(task, ktime_get_mono_fast_ns());
}

/* Under the runqueue lock. */
static void on_birth(void *unused, struct task_struct *task)
{
	op_waiter_add(task, true, ktime_get_mono_fast_ns());
}

/* Switches come first: a thread is noted only if its next one will be seen. */
static struct probe {
	const char *name;
	void *function;
	struct tracepoint *point;
} probes[] = {
	{ "sched_switch", on_switch },
	{ "sched_wakeup", on_wakeup },
	{ "sched_wakeup_new", on_birth },
};
static unsigned int nr_attached;

static void match_tracepoint(struct tracepoint *point, void *unused)
{
	for (size_t i = 0; i < ARRAY_SIZE(probes); i++)
		if (!strcmp(point->name, probes[i].name))
			probes[i].point = point;
}

#ifdef CONFIG_TRACEPOINTS
static int attach_probes(void)
{
	for (; nr_attached < ARRAY_SIZE(probes); nr_attached++) {
		const struct probe *probe = &probes[nr_attached];
		int err = tracepoint_probe_register(probe->point,
						    probe->function, NULL);

		if (err)
			return err;
	}
	return 0;
}

static void detach_probes(void)
{
	while (nr_attached) {
		const struct probe *probe = &probes[--nr_attached];

		tracepoint_probe_unregister(probe->point, probe->function,
					    NULL);
	}
	tracepoint_synchronize_unregister();
}
#else
#define for_each_kernel_tracepoint(function, data) ((void)(function))
#define attach_probes() (-ENODEV)
#define detach_probes() ((void)nr_attached)
#endif

int op_waits_check(void)
{
	/* Probes are attached untyped; these stop a build where one differs. */
	check_trace_callback_type_sched_switch(on_switch);
	check_trace_callback_type_sched_wakeup(on_wakeup);
	check_trace_callback_type_sched_wakeup_new(on_birth);

	for_each_kernel_tracepoint(match_tracepoint, NULL);
	for (size_t i = 0; i < ARRAY_SIZE(probes); i++)
		if (!probes[i].point)
			return -ENODEV;
	return 0;
}

/* Runs before @cpu comes online, and so before its first switch. */
static int prepare_cpu(unsigned int cpu)
{
	struct endings *endings;

	if (per_cpu(cpu_endings, cpu))
		return 0;
	if (op_ring_create(cpu))
		return -ENOMEM;
	endings = kzalloc_node(sizeof(*endings), GFP_KERNEL, cpu_to_node(cpu));
	if (!endings)
		return -ENOMEM;
	endings->work = IRQ_WORK_INIT_HARD(store_endings);
	/* Pairs with await_endings(). */
	smp_store_release(per_cpu_ptr(&cpu_endings, cpu), endings);
	return 0;
}

/* A CPU runs its pending work before it goes offline. */
static void await_endings(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		struct endings *endings =
			smp_load_acquire(per_cpu_ptr(&cpu_endings, cpu));

		if (endings)
			irq_work_sync(&endings->work);
	}
}

int op_waits_start(const struct oprofile_event *event, u8 index)
{
	int err = op_waits_check() ?: op_waiters_create();

	if (err)
		return err;
	event_index = index;
	op_thinning_reset(event->period);
	err = cpuhp_setup_state(CPUHP_BP_PREPARE_DYN, "oprofile/waits:prepare",
				prepare_cpu, NULL);
	if (err < 0)
		return err;
	hotplug_state = err;
	err = attach_probes();
	if (!err)
		op_waiters_adopt();
	return err;
}

void op_waits_stop(void)
{
	unsigned int cpu;

	if (hotplug_state) {
		detach_probes();
		cpuhp_remove_state_nocalls(hotplug_state);
		hotplug_state = 0;
	}
	await_endings();
	for_each_possible_cpu(cpu) {
		kfree(per_cpu(cpu_endings, cpu));
		per_cpu(cpu_endings, cpu) = NULL;
	}
	op_waiters_destroy();
}

int op_waits_sample(u64 before_ns)
{
	int err;

	if (!hotplug_state)
		return 0;
	err = op_rollcall(event_index, before_ns);
	await_endings();
	return err;
}
