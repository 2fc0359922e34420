// SPDX-License-Identifier: GPL-2.0-or-later
#include <linux/cgroup.h>
#include <linux/pid.h>
#include <linux/sched.h>

#include "compat/arch.h"
#include "compat/file.h"
#include "cookie.h"
#include "locate.h"
#include "ring.h"
#include "sample.h"
#include "stats.h"

static u64 cgroup_of(struct task_struct *task)
{
#ifdef CONFIG_CGROUPS
	return cgroup_id(task_dfl_cgroup(task));
#else
	return 0;
#endif
}

/* IRQ context, under RCU. */
static void put_task(struct oprofile_sample *sample, struct task_struct *task)
{
	sample->tid = task->pid;
	sample->tgid = task->tgid;
	sample->thread_start_ns = task->start_time;
	sample->exec_id = task->self_exec_id;
	sample->cgroup = cgroup_of(task);
	memcpy(sample->comm, task->comm, sizeof(sample->comm));
	sample->comm[sizeof(sample->comm) - 1] = '\0';

	/* A reaped thread runs on for a moment, but its relatives may be gone.
	 */
	if (likely(pid_alive(task))) {
		sample->process_start_ns = task->group_leader->start_time;
		sample->parent_tgid = rcu_dereference(task->real_parent)->tgid;
	} else {
		sample->process_start_ns =
			task->pid == task->tgid ? task->start_time : 0;
		sample->parent_tgid = 0;
	}
}

static u16 task_flags(const struct task_struct *task)
{
	if (!task->pid)
		return OPROFILE_SAMPLE_KERNEL_THREAD | OPROFILE_SAMPLE_IDLE;
	if (task->flags & PF_KTHREAD)
		return OPROFILE_SAMPLE_KERNEL_THREAD;
	return task->mm ? 0 : OPROFILE_SAMPLE_NO_MM;
}

/*
 * IRQ context, under RCU. Most of an exit goes into tearing down the task's
 * memory, which by then is only its active_mm. After a context switch that may
 * be another task's, so it must be dying too, and its program have this name.
 */
static struct file *get_exe_of_exiting(const struct task_struct *task)
{
	struct mm_struct *mm = task->active_mm;
	struct file *exe;

	if (!mm || atomic_read(&mm->mm_users))
		return NULL;
	exe = get_file_rcu(&mm->exe_file);
	if (exe && strncmp(READ_ONCE(exe->f_path.dentry->d_name.name),
			   task->comm, TASK_COMM_LEN - 1)) {
		fput(exe);
		return NULL;
	}
	return exe;
}

/* IRQ context, under RCU, for a user task. */
static u64 application_of(const struct task_struct *task)
{
	struct file *exe = likely(task->mm) ?
				   get_file_rcu(&task->mm->exe_file) :
				   get_exe_of_exiting(task);
	u64 cookie;

	if (!exe)
		return 0;
	/* A VMA has the real inode, where this may have an overlay's. */
	cookie = op_cookie_get(d_real_inode(exe->f_path.dentry), exe);
	fput(exe);
	return cookie;
}

/* IRQ context, under RCU. @mm may be NULL. */
static struct op_location locate(struct mm_struct *mm, struct pt_regs *regs)
{
	struct op_location at = { .offset = instruction_pointer(regs) };

	if (!user_mode(regs))
		at.code = OPROFILE_CODE_KERNEL;
	else if (likely(mm))
		op_locate(mm, &at);
	else
		op_stats_count(OP_STAT_NO_MM);
	return at;
}

/* IRQ context, under RCU. */
static void put_code(struct oprofile_sample *sample, struct task_struct *task,
		     struct pt_regs *regs)
{
	u16 flags = task_flags(task);
	struct op_location at = locate(task->mm, regs);

	if (user_mode(regs) && op_user_is_32bit(regs))
		flags |= OPROFILE_SAMPLE_32BIT;
	sample->flags = flags | at.flags;
	sample->code = at.code;
	sample->image = at.cookie;
	sample->offset = at.offset;
	sample->neighbour_address = at.neighbour_address;
	sample->neighbour_page = at.neighbour_page;
	/* A kernel thread may have borrowed an mm, which says nothing of it. */
	sample->application = flags & OPROFILE_SAMPLE_KERNEL_THREAD ?
				      0 :
				      application_of(task);
}

static bool is_wanted(const struct op_source *source, struct pt_regs *regs)
{
	return source->flags &
	       (user_mode(regs) ? OPROFILE_EVENT_USER : OPROFILE_EVENT_KERNEL);
}

void op_sample_take(const struct op_source *source, struct pt_regs *regs,
		    u64 now_ns)
{
	struct oprofile_sample *sample;

	if (unlikely(!regs)) {
		op_ring_lose(OPROFILE_LOST_NO_REGS);
		return;
	}
	if (!is_wanted(source, regs))
		return;
	sample = op_ring_reserve(sizeof(*sample));
	if (!sample)
		return;

	sample->record.type = OPROFILE_RECORD_SAMPLE;
	sample->record.size = sizeof(*sample);
	sample->event = source->event;
	sample->time_ns = now_ns;
	rcu_read_lock();
	put_task(sample, current);
	put_code(sample, current, regs);
	rcu_read_unlock();
	op_ring_commit(sizeof(*sample));
}
