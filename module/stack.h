/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What the daemon makes a stack from: the kernel's callers, the user registers
 * and the live part of the user stack.
 */
#ifndef OP_STACK_H
#define OP_STACK_H

#include <linux/ptrace.h>

#include "oprofile_uapi.h"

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

/* Leaves the user stack's bytes out. */
void op_stack_strip(struct op_stack *stack);

/* On the CPU of the capture, with interrupts off. */
void op_stack_release(struct op_stack *stack);

#endif
