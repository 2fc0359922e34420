/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Each architecture's way to the kernel's unwinder. Any context, NMI too.
 *
 * op_unwind_kernel() puts in @callers up to @room callers of the kernel code at
 * @regs, and returns their number. It sets *@broken if the unwinder gave up, or
 * if task_pt_regs() may be only half saved.
 *
 * op_unwind_parked() does so for a @task that is off the CPUs, and that the
 * caller keeps off them. The first address is where it will go on.
 */
#ifndef OP_COMPAT_UNWIND_H
#define OP_COMPAT_UNWIND_H

#include <linux/ptrace.h>
#include <linux/sched.h>

#if defined(CONFIG_X86_64)

#include <asm/unwind.h>

/* Leaves out the first address if it is @own. */
static inline unsigned int op_unwind_from(struct unwind_state *state,
					  unsigned long own,
					  unsigned long *callers,
					  unsigned int room, bool *broken)
{
	unsigned int count = 0;

	for (; !unwind_done(state); unwind_next_frame(state)) {
		bool partial = false;
		struct pt_regs *entry = unwind_get_entry_regs(state, &partial);
		unsigned long address = unwind_get_return_address(state);

		if (entry && user_mode(entry)) {
			*broken = partial;
			return count;
		}
		if (!address || count == room) {
			*broken = !address;
			return count;
		}
		if (count || address != own)
			callers[count++] = address;
	}
	/* Only an NMI can strike while the entry code saves the registers. */
	*broken = unwind_error(state) ||
		  (in_nmi() && current->mm && !(current->flags & PF_KTHREAD));
	return count;
}

static inline unsigned int op_unwind_kernel(struct pt_regs *regs,
					    unsigned long *callers,
					    unsigned int room, bool *broken)
{
	/* A software event's registers have little but the stack pointer. */
	bool complete = regs->flags & X86_EFLAGS_FIXED;
	struct unwind_state state;

	unwind_start(&state, current, complete ? regs : NULL,
		     complete ? NULL : (void *)regs->sp);
	return op_unwind_from(&state, complete ? 0 : regs->ip, callers, room,
			      broken);
}

static inline unsigned int op_unwind_parked(struct task_struct *task,
					    unsigned long *callers,
					    unsigned int room, bool *broken)
{
	struct unwind_state state;

	unwind_start(&state, task, NULL, NULL);
	return op_unwind_from(&state, 0, callers, room, broken);
}

#else

#include <linux/sched/task_stack.h>
#include <linux/stacktrace.h>
#include <linux/string.h>

/* Only the walk from here is exported. It passes through @regs. */
static inline unsigned int op_unwind_kernel(struct pt_regs *regs,
					    unsigned long *callers,
					    unsigned int room, bool *broken)
{
	unsigned int count = 0, own = 0;

#ifdef CONFIG_STACKTRACE
	count = stack_trace_save(callers, room, 0);
#endif
	while (own < count && callers[own] != instruction_pointer(regs))
		own++;
	*broken = own == count || count == room;
	if (own == count)
		return 0;
	count -= own + 1;
	memmove(callers, callers + own + 1, count * sizeof(*callers));
	return count;
}

/*
 * The caller that the frame record at @fp names, and in *@next the next record.
 * Since Linux 6.13, the record of an exception in the kernel is empty, and both
 * are in the registers around it. Those must lie between @floor and @top.
 */
static inline unsigned long op_unwind_record(unsigned long fp,
					     unsigned long floor,
					     unsigned long top,
					     unsigned long *next)
{
	const unsigned long *record = (const unsigned long *)fp;

	*next = READ_ONCE_NOCHECK(record[0]);
#ifdef FRAME_META_TYPE_PT_REGS
	const struct pt_regs *regs =
		(const void *)(fp - offsetof(struct pt_regs, stackframe));

	if (!*next && (unsigned long)regs >= floor &&
	    (unsigned long)(regs + 1) <= top &&
	    READ_ONCE_NOCHECK(regs->stackframe.type) ==
		    FRAME_META_TYPE_PT_REGS) {
		*next = READ_ONCE_NOCHECK(regs->regs[29]);
		return READ_ONCE_NOCHECK(regs->pc);
	}
#endif
	return READ_ONCE_NOCHECK(record[1]);
}

/*
 * Linux 6.1 exports no walk of another task. Its frame records lead up its
 * stack, to one in task_pt_regs(). A return address may bear a signature.
 */
static inline unsigned int op_unwind_parked(struct task_struct *task,
					    unsigned long *callers,
					    unsigned int room, bool *broken)
{
	unsigned long floor = (unsigned long)task_stack_page(task);
	unsigned long top = (unsigned long)task_pt_regs(task);
	unsigned long fp = thread_saved_fp(task);
	unsigned int count = 0;

	callers[count++] = thread_saved_pc(task);
	while (count < room && fp >= floor && fp < top && IS_ALIGNED(fp, 8)) {
		unsigned long next;

		callers[count++] = op_unwind_record(fp, floor, top, &next) |
				   ~0UL << vabits_actual;
		floor = fp + 2 * sizeof(long);
		fp = next;
	}
	*broken = fp - top >= sizeof(struct pt_regs);
	return count;
}

#endif
#endif
