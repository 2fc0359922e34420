// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A thread gets a CPU only after op_waiter_end(), which needs its group's lock.
 * So whoever holds that, and finds the thread off the CPUs, can read its stack.
 */
#include <linux/hash.h>
#include <linux/sched/signal.h>
#include <linux/sched/task.h>
#include <linux/smp.h>
#include <linux/spinlock.h>
#include <linux/timekeeping.h>
#include <linux/vmalloc.h>

#include "ring.h"
#include "thinning.h"
#include "waiters.h"

#define STILL_BLOCKED U64_MAX

struct waiter {
	struct task_struct *task;
	u64 since_ns, runnable_ns;
};

struct group {
	raw_spinlock_t lock;
	unsigned int count;
	/* Few busy threads share these, so each one's total is nearly exact. */
	struct op_cell blocked, runnable;
	struct waiter waiters[OP_WAITERS_IN_GROUP];
} ____cacheline_aligned;

static struct group *groups __read_mostly;

int op_waiters_create(void)
{
	groups = vzalloc(array_size(OP_WAITER_GROUPS, sizeof(*groups)));
	if (!groups)
		return -ENOMEM;
	for (unsigned int i = 0; i < OP_WAITER_GROUPS; i++)
		raw_spin_lock_init(&groups[i].lock);
	return 0;
}

void op_waiters_destroy(void)
{
	vfree(groups);
	groups = NULL;
}

static inline struct group *lock_group(const struct task_struct *task)
{
	struct group *group = &groups[hash_ptr(task, OP_WAITER_GROUP_BITS)];

	lockdep_assert_irqs_disabled();
	raw_spin_lock(&group->lock);
	return group;
}

static struct waiter *find(struct group *group, const struct task_struct *task)
{
	lockdep_assert_held(&group->lock);
	for (unsigned int i = 0; i < group->count; i++)
		if (group->waiters[i].task == task)
			return &group->waiters[i];
	return NULL;
}

static void put(struct group *group, struct task_struct *task, bool runnable,
		u64 now_ns)
{
	struct waiter *waiter = find(group, task);

	if (!waiter && group->count < OP_WAITERS_IN_GROUP)
		waiter = &group->waiters[group->count++];
	if (waiter)
		*waiter = (struct waiter){ task, now_ns,
					   runnable ? now_ns : STILL_BLOCKED };
	else
		op_ring_lose(OPROFILE_LOST_WAITER);
}

static void drop(struct group *group, struct waiter *waiter)
{
	*waiter = group->waiters[--group->count];
}

/* Two CPUs' readings of the clock may be a little out of order. */
static struct oprofile_wait time_of(const struct waiter *waiter, u64 now_ns)
{
	u64 end_ns = max(now_ns, waiter->since_ns);
	u64 woken_ns = clamp(waiter->runnable_ns, waiter->since_ns, end_ns);

	return (struct oprofile_wait){
		.began_ns = waiter->since_ns,
		.woken_ns = woken_ns,
		.blocked_ns = woken_ns - waiter->since_ns,
		.runnable_ns = end_ns - woken_ns,
	};
}

/* Once this is false, the task's registers are saved. */
static bool is_on_cpu(struct task_struct *task)
{
#ifdef CONFIG_SMP
	/* Pairs with the scheduler's finish_task(). */
	return smp_load_acquire(&task->on_cpu);
#else
	return task == current;
#endif
}

void op_waiter_add(struct task_struct *task, bool runnable, u64 now_ns)
{
	struct group *group = lock_group(task);

	put(group, task, runnable, now_ns);
	raw_spin_unlock(&group->lock);
}

void op_waiter_forget(struct task_struct *task)
{
	struct group *group = lock_group(task);
	struct waiter *waiter = find(group, task);

	if (waiter)
		drop(group, waiter);
	raw_spin_unlock(&group->lock);
}

void op_waiter_wake(struct task_struct *task, u64 now_ns)
{
	struct group *group = lock_group(task);
	struct waiter *waiter = find(group, task);

	if (waiter)
		waiter->runnable_ns = min(waiter->runnable_ns, now_ns);
	raw_spin_unlock(&group->lock);
}

bool op_waiter_end(struct task_struct *task, u64 now_ns,
		   struct oprofile_wait *wait)
{
	struct group *group = lock_group(task);
	struct waiter *waiter = find(group, task);

	if (waiter) {
		*wait = time_of(waiter, now_ns);
		wait->blocked_ns = op_thinning_weigh(&group->blocked,
						     wait->blocked_ns, now_ns);
		wait->runnable_ns = op_thinning_weigh(
			&group->runnable, wait->runnable_ns, now_ns);
		drop(group, waiter);
	}
	raw_spin_unlock(&group->lock);
	return waiter && (wait->blocked_ns || wait->runnable_ns);
}

static void adopt(struct task_struct *task, u64 now_ns)
{
	struct group *group;

	local_irq_disable();
	group = lock_group(task);
	if (!find(group, task) && !is_on_cpu(task) &&
	    !READ_ONCE(task->exit_state))
		put(group, task, task_is_running(task), now_ns);
	raw_spin_unlock(&group->lock);
	local_irq_enable();
}

/*
 * A switch keeps interrupts off, so each kick outlasts those under way. The
 * first ends those that were not seen. A thread may be adopted just as it gets
 * a CPU: after the second it shows as running, until its next switch puts the
 * entry right.
 */
void op_waiters_adopt(void)
{
	u64 now_ns = ktime_get_ns();
	struct task_struct *process, *task;

	kick_all_cpus_sync();
	rcu_read_lock();
	for_each_process_thread(process, task) adopt(task, now_ns);
	rcu_read_unlock();
	kick_all_cpus_sync();
}

unsigned int op_waiters_list(unsigned int index, u64 before_ns,
			     struct task_struct *tasks[OP_WAITERS_IN_GROUP])
{
	struct group *group = &groups[index];
	unsigned int count = 0;

	if (!READ_ONCE(group->count))
		return 0;
	raw_spin_lock_irq(&group->lock);
	for (unsigned int i = 0; i < group->count; i++)
		if (group->waiters[i].since_ns < before_ns)
			tasks[count++] =
				get_task_struct(group->waiters[i].task);
	raw_spin_unlock_irq(&group->lock);
	return count;
}

u64 op_waiter_inspect(struct task_struct *task,
		      void (*look)(struct task_struct *task))
{
	struct group *group = lock_group(task);
	struct waiter *waiter = find(group, task);
	u64 mark = waiter && !is_on_cpu(task) ? waiter->since_ns : 0;

	if (mark)
		look(task);
	raw_spin_unlock(&group->lock);
	return mark;
}

bool op_waiter_collect(struct task_struct *task, u64 mark, u64 now_ns,
		       struct oprofile_wait *wait)
{
	struct group *group = lock_group(task);
	struct waiter *waiter = find(group, task);
	bool is_same = waiter && waiter->since_ns == mark && mark < now_ns;

	if (is_same) {
		*wait = time_of(waiter, now_ns);
		waiter->since_ns = now_ns;
	}
	raw_spin_unlock(&group->lock);
	return is_same;
}
