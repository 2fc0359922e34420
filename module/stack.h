/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What the daemon makes a stack from: the kernel's callers, the user registers
 * and the live part of the user stack.
 */
#ifndef OP_STACK_H
#define OP_STACK_H

#include <linux/ptrace.h>

#include "oprofile_uapi.h"

#define OP_MAX_CALLERS 256

/* What a task that is off the CPUs would lose by running again. */
struct op_parked {
	unsigned long frames[OP_MAX_CALLERS]; /* the first is its own address */
	unsigned int nr_frames; /* at least 1 */
	bool is_short, has_user;
	struct pt_regs user;
};

struct op_stack {
	struct oprofile_stack *head; /* in the CPU's arena; NULL for none */
	u32 bytes; /* of all that starts at @head */
	u32 bare_bytes; /* without the pieces */
};

/*
 * Any context, NMI and the scheduler too, with interrupts off. Captures the
 * current task at @regs, which are an interrupt's or
 * perf_fetch_caller_regs()'s. The CPU must have an arena; if that is full,
 * there is no stack.
 */
void op_stack_capture(struct op_stack *stack, struct pt_regs *regs);

/* Any context, while the caller keeps @task off the CPUs. */
void op_stack_park(struct op_parked *parked, struct task_struct *task);

/*
 * With interrupts off, and no lock of the scheduler held. Captures @parked, and
 * unless @task is NULL its user stack, which must be in the current memory.
 */
void op_stack_capture_parked(struct op_stack *stack, struct op_parked *parked,
			     struct task_struct *task);

/* Whether the current task is still where @parked says in its user code. */
bool op_stack_is_unmoved(struct op_parked *parked);

/* Leaves the user stack's bytes out. */
void op_stack_strip(struct op_stack *stack);

/* On the CPU of the capture, with interrupts off. */
void op_stack_release(struct op_stack *stack);

#endif
