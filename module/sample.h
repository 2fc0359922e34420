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
	struct oprofile_wait wait; /* only with OPROFILE_SAMPLE_WAIT */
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
 * With interrupts off, while the caller keeps @task off the CPUs. Notes it, and
 * fills @parked. The capture still lacks its times and its stack.
 */
void op_sample_capture_parked(struct op_capture *capture, u8 event,
			      struct task_struct *task,
			      struct op_parked *parked, u64 now_ns);

/* Whether the same program of the captured task is the current one. */
bool op_sample_is_current(const struct op_capture *capture);

/*
 * IRQ context, not NMI. Writes @capture to this CPU's ring, or counts why not,
 * and drops what it holds. User code is looked up only if the same program of
 * the same task is still current.
 */
void op_sample_store(struct op_capture *capture);

/* In place of that: only drops what @capture holds. */
void op_sample_release(struct op_capture *capture);

#endif
