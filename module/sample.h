/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Turning an interrupt into a record. */
#ifndef OP_SAMPLE_H
#define OP_SAMPLE_H

#include <linux/ptrace.h>
#include <linux/types.h>

/* What raises the interrupts. */
struct op_source {
	u8 event; /* its index in oprofile_start.events */
	u32 flags; /* OPROFILE_EVENT_* */
};

/*
 * IRQ context, not NMI. Records the current task, interrupted at @regs, in this
 * CPU's ring, or counts why not. @regs may be NULL.
 */
void op_sample_take(const struct op_source *source, struct pt_regs *regs,
		    u64 now_ns);

#endif
