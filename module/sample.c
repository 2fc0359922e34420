// SPDX-License-Identifier: GPL-2.0-or-later
#include <linux/cgroup.h>
#include <linux/pid.h>
#include <linux/sched.h>

#include "compat/arch.h"
#include "compat/file.h"
#include "cookie.h"
#include "locate.h"
#include "news.h"
#include "ring.h"
#include "sample.h"
#include "stats.h"

#define LONG_WAIT_NS (10 * NSEC_PER_MSEC)

static u64 cgroup_of(struct task_struct *task)
{
#ifdef CONFIG_CGROUPS
	return cgroup_id(task_dfl_cgroup(task));
#else
	return 0;
#endif
}

/* Any context, under RCU. */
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
 * Most of an exit goes into tearing down the task's memory, which by then is
 * only its active_mm. After a context switch that may be another task's, so it
 * must be dying too, and application_of() checks its program's name.
 */
static struct mm_struct *memory_of(const struct task_struct *task)
{
	struct mm_struct *mm = task->active_mm;

	if (likely(task->mm))
		return task->mm;
	return mm && !atomic_read(&mm->mm_users) ? mm : NULL;
}

/* Any context, under RCU. get_file_rcu() may call fput(), which an NMI cannot.
 */
static void hold_exe(struct op_capture *capture, struct mm_struct *mm)
{
	struct file *exe = mm ? rcu_dereference(mm->exe_file) : NULL;

	if (!exe || !op_file_try_get(exe))
		return;
	capture->exe = exe;
	capture->exe_is_stale = exe != rcu_access_pointer(mm->exe_file);
}

static void capture_task(struct op_capture *capture, u8 event,
			 struct task_struct *task, u64 now_ns)
{
	struct oprofile_sample *sample = &capture->sample;

	*capture = (struct op_capture){ .mm = task->mm };
	sample->record.type = OPROFILE_RECORD_SAMPLE;
	sample->event = event;
	sample->time_ns = now_ns;
	sample->flags = task_flags(task);

	rcu_read_lock();
	put_task(sample, task);
	/* A kernel thread may have borrowed an mm, which says nothing of it. */
	if (!(sample->flags & OPROFILE_SAMPLE_KERNEL_THREAD))
		hold_exe(capture, memory_of(task));
	rcu_read_unlock();
}

void op_sample_capture(struct op_capture *capture, u8 event,
		       struct pt_regs *regs, u64 now_ns)
{
	struct oprofile_sample *sample = &capture->sample;

	capture_task(capture, event, current, now_ns);
	sample->offset = instruction_pointer(regs);
	if (!user_mode(regs))
		sample->code = OPROFILE_CODE_KERNEL;
	else if (op_user_is_32bit(regs))
		sample->flags |= OPROFILE_SAMPLE_32BIT;
	if (op_rings_take_stacks())
		op_stack_capture(&capture->stack, regs);
}

void op_sample_capture_parked(struct op_capture *capture, u8 event,
			      struct task_struct *task,
			      struct op_parked *parked, u64 now_ns)
{
	capture_task(capture, event, task, now_ns);
	op_stack_park(parked, task);
	capture->sample.offset = parked->frames[0];
	capture->sample.code = OPROFILE_CODE_KERNEL;
	capture->sample.flags |= OPROFILE_SAMPLE_WAIT;
}

/* IRQ context, under RCU. */
static u64 application_of(const struct op_capture *capture)
{
	struct file *exe = capture->exe;

	if (!exe || capture->exe_is_stale)
		return 0;
	if (!capture->mm && strncmp(READ_ONCE(exe->f_path.dentry->d_name.name),
				    capture->sample.comm, TASK_COMM_LEN - 1))
		return 0;
	/* A VMA has the real inode, where this may have an overlay's. */
	return op_cookie_get(d_real_inode(exe->f_path.dentry), exe);
}

bool op_sample_is_current(const struct op_capture *capture)
{
	return current->mm == capture->mm &&
	       current->pid == capture->sample.tid &&
	       (u32)current->self_exec_id == capture->sample.exec_id;
}

/* IRQ context, under RCU. */
static void locate_user_code(struct op_capture *capture)
{
	struct oprofile_sample *sample = &capture->sample;
	struct op_location at = { .offset = sample->offset };

	if (unlikely(!capture->mm))
		op_stats_count(OP_STAT_NO_MM);
	else if (unlikely(!op_sample_is_current(capture)))
		op_stats_count(OP_STAT_NO_MAPPING);
	else
		op_locate(current->mm, &at);
	sample->flags |= at.flags;
	sample->code = at.code;
	sample->image = at.cookie;
	sample->offset = at.offset;
	sample->neighbour_address = at.neighbour_address;
	sample->neighbour_page = at.neighbour_page;
}

static u32 wait_bytes(const struct op_capture *capture)
{
	return capture->sample.flags & OPROFILE_SAMPLE_WAIT ?
		       sizeof(capture->wait) :
		       0;
}

/* IRQ context. One long wait may weigh as much as a ring of other samples. */
static bool has_room_for_stack(const struct op_capture *capture, u32 bytes)
{
	const struct oprofile_wait *wait = &capture->wait;

	if (wait->blocked_ns + wait->runnable_ns >= LONG_WAIT_NS)
		return op_ring_can_squeeze(bytes);
	return op_ring_can_spare(bytes);
}

/* IRQ context. Settles the record's size: a short stack is better than none. */
static u32 fit_record(struct op_capture *capture)
{
	struct oprofile_sample *sample = &capture->sample;
	struct op_stack *stack = &capture->stack;
	u32 fixed = sizeof(*sample) + wait_bytes(capture);

	if (stack->head) {
		sample->flags |= OPROFILE_SAMPLE_STACK;
		if (!has_room_for_stack(capture, fixed + stack->bytes))
			op_stack_strip(stack);
	}
	sample->record.size = fixed + stack->bytes;
	return sample->record.size;
}

void op_sample_store(struct op_capture *capture)
{
	u32 bytes = fit_record(capture);
	struct oprofile_sample *record = op_ring_reserve(bytes);

	if (record) {
		void *rest = record + 1;

		rcu_read_lock();
		if (capture->sample.code != OPROFILE_CODE_KERNEL)
			locate_user_code(capture);
		capture->sample.application = application_of(capture);
		rcu_read_unlock();
		*record = capture->sample;
		memcpy(rest, &capture->wait, wait_bytes(capture));
		if (capture->stack.head)
			memcpy(rest + wait_bytes(capture), capture->stack.head,
			       capture->stack.bytes);
		op_ring_commit(bytes);
		op_news_check(&capture->sample);
	}
	op_sample_release(capture);
}

void op_sample_release(struct op_capture *capture)
{
	op_stack_release(&capture->stack);
	if (capture->exe)
		fput(capture->exe);
}
