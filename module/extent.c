// SPDX-License-Identifier: GPL-2.0-or-later
#include <linux/mm.h>
#include <linux/sched/signal.h>
#include <linux/sizes.h>

#include "compat/user.h"
#include "extent.h"

/* Each missing page costs a fault, so this bounds the time of a copy. */
#define LONGEST_SPAN SZ_2M
/* For a stack whose end is not known, such as a coroutine's in the heap. */
#define GUESSED_SPAN (SZ_256K + SZ_16K)
/* The kernel's signal frame, with the largest set of vector registers. */
#define SIGNAL_FRAME_BYTES SZ_32K

static bool is_near_above(unsigned long top, unsigned long sp)
{
	return top >= sp && top - sp <= LONGEST_SPAN;
}

/* on_sig_stack(), for any task. */
static bool is_on_signal_stack(const struct task_struct *task, unsigned long sp)
{
	return !(task->sas_ss_flags & SS_AUTODISARM) && sp > task->sas_ss_sp &&
	       sp - task->sas_ss_sp <= task->sas_ss_size;
}

/* 0 if it cannot be told. */
static unsigned long end_of_mapping(struct mm_struct *mm, unsigned long sp)
{
	struct vm_area_struct *vma;
	unsigned long end;

	if (!mmap_read_trylock(mm))
		return 0;
	vma = vma_lookup(mm, sp);
	end = vma && !(vma->vm_flags & (VM_IO | VM_PFNMAP)) ? vma->vm_end : 0;
	mmap_read_unlock(mm);
	return end;
}

/*
 * The first thread's stack starts at its arguments. The C libraries put any
 * other's just below its thread-local storage. 0 if @sp is on neither.
 */
static unsigned long top_of_thread(struct task_struct *task, unsigned long sp)
{
	unsigned long arguments = READ_ONCE(current->mm->start_stack);
	unsigned long storage = op_user_thread_pointer(task);

	if (is_near_above(arguments, sp))
		return arguments + sizeof(long);
	if (!thread_group_leader(task) && is_near_above(storage, sp))
		return storage;
	return 0;
}

struct op_extent op_extent_from(struct task_struct *task, unsigned long sp,
				bool may_lock)
{
	struct op_extent extent = { .is_for_signals =
					    is_on_signal_stack(task, sp) };
	unsigned long top;

	if (sp < PAGE_SIZE || sp >= TASK_SIZE_MAX)
		return (struct op_extent){};
	top = extent.is_for_signals ? task->sas_ss_sp + task->sas_ss_size :
				      top_of_thread(task, sp);
	if (!top || !is_near_above(top, sp)) {
		top = may_lock ? end_of_mapping(current->mm, sp) : 0;
		extent.is_guess = !top;
		top = min_not_zero(top, sp + GUESSED_SPAN);
	}
	extent.start = ALIGN_DOWN(sp - OP_RED_ZONE, 8);
	extent.end = ALIGN(top, 8);
	return extent;
}

/* The outermost signal's context is the highest that names the signal stack. */
unsigned long op_extent_interrupted_sp(const struct task_struct *task,
				       const void *copy, size_t bytes)
{
	size_t searched = min_t(size_t, bytes, SIGNAL_FRAME_BYTES);

	for (size_t back = sizeof(struct ucontext); back <= searched;
	     back += 8) {
		const struct ucontext *context = copy + bytes - back;

		if ((unsigned long)context->uc_stack.ss_sp == task->sas_ss_sp &&
		    context->uc_stack.ss_size == task->sas_ss_size &&
		    !is_on_signal_stack(task, context->uc_mcontext.sp))
			return context->uc_mcontext.sp;
	}
	return 0;
}
