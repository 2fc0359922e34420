/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Each architecture's way to the kernel's unwinder. Any context, NMI too.
 *
 * op_unwind_kernel() puts in @callers up to @room callers of the kernel code at
 * @regs, and returns their number. It sets *@broken if the unwinder gave up, or
 * if task_pt_regs() may be only half saved.
 */
#ifndef OP_COMPAT_UNWIND_H
#define OP_COMPAT_UNWIND_H

#include <linux/ptrace.h>
#include <linux/sched.h>

#if defined(CONFIG_X86_64)

#include <asm/unwind.h>

static inline unsigned int op_unwind_kernel(struct pt_regs *regs,
					    unsigned long *callers,
					    unsigned int room, bool *broken)
{
	/* A software event's registers have little but the stack pointer. */
	bool complete = regs->flags & X86_EFLAGS_FIXED;
	struct unwind_state state;
	unsigned int count = 0;

	unwind_start(&state, current, complete ? regs : NULL,
		     complete ? NULL : (void *)regs->sp);
	for (; !unwind_done(&state); unwind_next_frame(&state)) {
		bool partial = false;
		struct pt_regs *entry = unwind_get_entry_regs(&state, &partial);
		unsigned long address = unwind_get_return_address(&state);

		if (entry && user_mode(entry)) {
			*broken = partial;
			return count;
		}
		if (!address || count == room) {
			*broken = !address;
			return count;
		}
		if (complete || count || address != regs->ip)
			callers[count++] = address;
	}
	/* Only an NMI can strike while the entry code saves the registers. */
	*broken = unwind_error(&state) ||
		  (in_nmi() && current->mm && !(current->flags & PF_KTHREAD));
	return count;
}

#else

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

#endif
#endif
