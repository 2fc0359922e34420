// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A worker borrows each thread's memory, and so copies its user stack as an
 * interrupt would: with no lock to wait for, and no page faulted in.
 */
#include <linux/kthread.h>
#include <linux/sched/mm.h>
#include <linux/sched/task.h>
#include <linux/timekeeping.h>
#include <linux/workqueue.h>

#include "ring.h"
#include "rollcall.h"
#include "sample.h"
#include "waiters.h"

static struct {
	u8 event;
	u64 before_ns;
	bool is_crowded; /* the next stack might not fit in the ring */
	struct op_capture capture;
	struct op_parked parked;
} call;

static void note_task(struct task_struct *task)
{
	op_sample_capture_parked(&call.capture, call.event, task, &call.parked,
				 ktime_get_ns());
}

/*
 * With interrupts off. If @task runs during the copy, the end of its wait has
 * had the time.
 */
static void take_sample(struct task_struct *task, struct mm_struct *mm)
{
	struct op_capture *capture = &call.capture;
	u64 mark = op_waiter_inspect(task, note_task);

	if (!mark)
		return;
	op_stack_capture_parked(&capture->stack, &call.parked,
				mm && mm == capture->mm ? task : NULL);
	if (!op_waiter_collect(task, mark, capture->sample.time_ns,
			       &capture->wait)) {
		op_sample_release(capture);
		return;
	}
	op_sample_store(capture);
	/* Padding may take as much again. */
	call.is_crowded = !op_ring_can_spare(2 * OPROFILE_STACK_BYTES);
}

static void visit(struct task_struct *task)
{
	struct mm_struct *mm = get_task_mm(task);

	if (mm)
		kthread_use_mm(mm);
	local_irq_disable();
	take_sample(task, mm);
	local_irq_enable();
	if (mm) {
		kthread_unuse_mm(mm);
		mmput_async(mm);
	}
	cond_resched();
}

static void visit_all(struct work_struct *work)
{
	struct task_struct *tasks[OP_WAITERS_IN_GROUP];

	for (unsigned int i = 0; i < OP_WAITER_GROUPS && !call.is_crowded;
	     i++) {
		unsigned int count = op_waiters_list(i, call.before_ns, tasks);

		while (count--) {
			if (!call.is_crowded)
				visit(tasks[count]);
			put_task_struct(tasks[count]);
		}
	}
}

static DECLARE_WORK(visits, visit_all);

int op_rollcall(u8 event, u64 before_ns)
{
	call.event = event;
	call.before_ns = before_ns;
	call.is_crowded = false;
	queue_work(system_highpri_wq, &visits);
	flush_work(&visits);
	return call.is_crowded ? -EAGAIN : 0;
}
