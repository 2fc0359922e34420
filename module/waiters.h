/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The threads that are off the CPUs, and since when. A thread is here from one
 * switch to the next, so it cannot end meanwhile, and its id does not matter.
 * Unless they say otherwise, these need interrupts off, and may be called under
 * the scheduler's locks.
 */
#ifndef OP_WAITERS_H
#define OP_WAITERS_H

#include <linux/sched.h>

#include "oprofile_uapi.h"

#define OP_WAITER_GROUP_BITS 12
#define OP_WAITER_GROUPS (1U << OP_WAITER_GROUP_BITS)
#define OP_WAITERS_IN_GROUP 16

/* Process context, while nothing else here is called. */
int op_waiters_create(void);
void op_waiters_destroy(void);

/* @task begins to wait. If there is no room, this CPU's ring counts a loss. */
void op_waiter_add(struct task_struct *task, bool runnable, u64 now_ns);
/* @task leaves its CPU for good. */
void op_waiter_forget(struct task_struct *task);
void op_waiter_wake(struct task_struct *task, u64 now_ns);
/* @task is about to run. True if its wait is to be sampled, as *@wait. */
bool op_waiter_end(struct task_struct *task, u64 now_ns,
		   struct oprofile_wait *wait);

/* Process context, once every switch is seen. Adds those that wait already. */
void op_waiters_adopt(void);

/*
 * Process context. Puts in @tasks a reference to each member of group @index
 * that has waited since before @before_ns, and returns their number.
 */
unsigned int op_waiters_list(unsigned int index, u64 before_ns,
			     struct task_struct *tasks[OP_WAITERS_IN_GROUP]);

/*
 * Keeps @task off the CPUs while it calls @look, which may wake nothing.
 * Returns a mark of the wait; or 0, without that call, if @task is running.
 */
u64 op_waiter_inspect(struct task_struct *task,
		      void (*look)(struct task_struct *task));

/*
 * False if @task has run since it had @mark. Else *@wait is its time so far,
 * which will not be given again.
 */
bool op_waiter_collect(struct task_struct *task, u64 mark, u64 now_ns,
		       struct oprofile_wait *wait);

#endif
