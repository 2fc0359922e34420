/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Where the live part of a thread's user stack ends. The current memory must be
 * the thread's. User space has a say in all that this goes by, so it chooses
 * only which of the thread's own addresses are read.
 */
#ifndef OP_EXTENT_H
#define OP_EXTENT_H

#include <linux/sched.h>

/* Both ends are multiples of 8. */
struct op_extent {
	unsigned long start, end;
	/* What lies past a missing page may be anything, even a device. */
	bool is_guess;
	bool is_for_signals; /* the stack of sigaltstack() */
};

/* Any context; with @may_lock, only one in which mmap_lock may be tried. */
struct op_extent op_extent_from(struct task_struct *task, unsigned long sp,
				bool may_lock);

/*
 * Any context. The stack pointer at which the thread left for its signal stack,
 * from a private @copy of the top @bytes of that; or 0.
 */
unsigned long op_extent_interrupted_sp(const struct task_struct *task,
				       const void *copy, size_t bytes);

#endif
