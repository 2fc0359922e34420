/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A thread's user state, on each architecture. Any context, NMI too.
 *
 * op_user_registers() fills @to by DWARF's numbers, and returns how many.
 *
 * op_user_read() is false if a page is not resident. copy_from_user_nofault()
 * will not do: in early 6.1 its hardened usercopy check takes vmalloc's lock.
 */
#ifndef OP_COMPAT_USER_H
#define OP_COMPAT_USER_H

#include <linux/sched.h>
#include <linux/signal.h>
#include <linux/uaccess.h>

#include <asm/ucontext.h>

#include "arch.h"

#if defined(CONFIG_X86_64)

/* A function may keep data this far below the stack pointer. */
#define OP_RED_ZONE 128

static inline unsigned int op_user_registers(struct pt_regs *r, u64 *to)
{
	const u64 wide[] = { r->ax,  r->dx,  r->cx,  r->bx, r->si,  r->di,
			     r->bp,  r->sp,  r->r8,  r->r9, r->r10, r->r11,
			     r->r12, r->r13, r->r14, r->r15 };
	const u64 narrow[] = { r->ax, r->cx, r->dx, r->bx,
			       r->sp, r->bp, r->si, r->di };

	if (op_user_is_32bit(r)) {
		memcpy(to, narrow, sizeof(narrow));
		return ARRAY_SIZE(narrow);
	}
	memcpy(to, wide, sizeof(wide));
	return ARRAY_SIZE(wide);
}

static inline unsigned long
op_user_thread_pointer(const struct task_struct *task)
{
	return task->thread.fsbase;
}

static inline bool op_user_read(void *to, unsigned long from, size_t bytes)
{
	return !copy_from_user_nmi(to, (const void __user *)from, bytes);
}

#else

#define OP_RED_ZONE 0

static inline unsigned int op_user_registers(struct pt_regs *regs, u64 *to)
{
	memcpy(to, regs->regs, sizeof(regs->regs));
	to[31] = regs->sp;
	return op_user_is_32bit(regs) ? 15 : 32;
}

static inline unsigned long
op_user_thread_pointer(const struct task_struct *task)
{
	return task->thread.uw.tp_value;
}

static inline bool op_user_read(void *to, unsigned long from, size_t bytes)
{
	const void __user *source = (const void __user *)from;
	bool done;

	/* During a call to the firmware, the page tables are not the task's. */
	if (current->active_mm != current->mm)
		return false;
	pagefault_disable();
	done = access_ok(source, bytes) &&
	       !raw_copy_from_user(to, source, bytes);
	pagefault_enable();
	return done;
}

#endif
#endif
