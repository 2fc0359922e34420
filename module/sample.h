/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Turning an interrupt into a record, in two steps: what must be seen at once,
 * and what needs locks.
 */
#ifndef OP_SAMPLE_H
#define OP_SAMPLE_H

#include <linux/ptrace.h>
#include <linux/types.h>

#include "oprofile_uapi.h"
#include "stack.h"

struct op_capture {
	struct oprofile_sample sample; /* so far without cookies */
	struct op_stack stack;
	const struct mm_struct *mm; /* only compared, never followed */
	struct file *exe; /* a reference, or NULL */
	bool exe_is_stale; /* the task had another by the time it was held */
};

/*
 * Any context, NMI too, with interrupts off. Notes the current task, which
 * @event found at @regs. op_sample_store() must follow on the same CPU.
 */
void op_sample_capture(struct op_capture *capture, u8 event,
		       struct pt_regs *regs, u64 now_ns);

/*
 * IRQ context, not NMI. Writes @capture to this CPU's ring, or counts why not,
 * and drops what it holds. User code is looked up only if the same program of
 * the same task is still current.
 */
void op_sample_store(struct op_capture *capture);

#endif
