// SPDX-License-Identifier: GPL-2.0-or-later
/* All of this runs in any context, with interrupts off. */
#include <asm/irq_regs.h>
#include <linux/mm.h>
#include <linux/sched/signal.h>
#include <linux/sched/task_stack.h>

#include "arena.h"
#include "compat/unwind.h"
#include "compat/user.h"
#include "extent.h"
#include "stack.h"

#define BARE_BYTES                       \
	(sizeof(struct oprofile_stack) + \
	 (OP_MAX_CALLERS + OPROFILE_STACK_REGISTERS) * sizeof(u64))
#define PIECE_HEADS (OPROFILE_STACK_PIECES * sizeof(struct oprofile_piece))

struct writer {
	struct task_struct *task; /* whose user stack it copies */
	bool may_lock; /* see op_extent_from() */
	struct oprofile_stack *head;
	void *at, *end;
	struct oprofile_piece *last; /* or NULL */
};

/*
 * From when exec changes the memory until it starts the program, the registers
 * are those of one that has gone. The new memory has no code until after the
 * mutex is dropped.
 */
static bool is_between_programs(struct task_struct *task)
{
	return task->in_execve &&
	       (!task->mm->end_code ||
		!mutex_is_locked(&task->signal->cred_guard_mutex));
}

/* NULL if the task has no user stack, or none any more. So may @regs be. */
static struct pt_regs *user_regs_of(struct task_struct *task,
				    struct pt_regs *regs)
{
	if (!task->mm || task->flags & PF_KTHREAD)
		return NULL;
	if (regs && user_mode(regs))
		return regs;
	regs = task_pt_regs(task);
	/* Workers such as io_uring's never leave the kernel. */
	if (!user_mode(regs) || is_between_programs(task) ||
	    !(instruction_pointer(regs) | user_stack_pointer(regs)))
		return NULL;
	return regs;
}

/* Where an ordinary interrupt struck, no lock of the scheduler was held. */
static bool may_lock(struct pt_regs *regs)
{
	return in_hardirq() && !in_nmi() && regs == get_irq_regs();
}

/* Steps over @count callers, which are in place. */
static void add_callers(struct writer *writer, unsigned int count, bool broken)
{
	writer->head->nr_callers = count;
	if (broken || count == OP_MAX_CALLERS)
		writer->head->flags |= OPROFILE_STACK_KERNEL_SHORT;
	writer->at += count * sizeof(u64);
}

static void put_callers(struct writer *writer, struct pt_regs *regs)
{
	bool broken;
	unsigned int count =
		op_unwind_kernel(regs, writer->at, OP_MAX_CALLERS, &broken);

	add_callers(writer, count, broken);
}

static void put_registers(struct writer *writer, struct pt_regs *user)
{
	struct oprofile_stack *head = writer->head;

	if (op_user_is_32bit(user))
		head->flags |= OPROFILE_STACK_32BIT;
	head->user_pc = instruction_pointer(user);
	head->nr_registers = op_user_registers(user, writer->at);
	writer->at += head->nr_registers * sizeof(u64);
}

/* @bytes lie within one page. Returns 0, -EFAULT or -ENOSPC. */
static int put_bytes(struct writer *writer, unsigned long address, size_t bytes)
{
	struct oprofile_piece *piece = writer->last;
	bool follows = piece && piece->address + piece->bytes == address;
	void *to = writer->at + (follows ? 0 : sizeof(*piece));

	if (to + bytes > writer->end ||
	    (!follows && writer->head->nr_pieces == OPROFILE_STACK_PIECES))
		return -ENOSPC;
	if (!op_user_read(to, address, bytes))
		return -EFAULT;
	if (!follows) {
		piece = writer->last = writer->at;
		*piece = (struct oprofile_piece){ .address = address };
		writer->head->nr_pieces++;
	}
	piece->bytes += bytes;
	writer->at = to + bytes;
	return 0;
}

static void put_extent(struct writer *writer, const struct op_extent *extent)
{
	unsigned long at, next;

	for (at = extent->start; at < extent->end; at = next) {
		int err;

		next = min(PAGE_ALIGN(at + 1), extent->end);
		err = put_bytes(writer, at, next - at);
		/* The first page may be one that is just being faulted in. */
		if (err == -ENOSPC ||
		    (err && extent->is_guess && at != extent->start))
			return;
	}
}

/* A handler on a stack of its own was called from the thread's usual one. */
static void put_interrupted(struct writer *writer,
			    const struct op_extent *handler)
{
	const struct oprofile_piece *top = writer->last;
	struct op_extent extent;
	unsigned long sp;

	if (!top)
		return;
	sp = op_extent_interrupted_sp(writer->task, top + 1, top->bytes);
	extent = op_extent_from(writer->task, sp, writer->may_lock);
	/* The signal stack may be a part of that one, and is copied already. */
	if (extent.start < handler->end && handler->start < extent.end) {
		struct op_extent below = extent;

		below.end = handler->start;
		put_extent(writer, &below);
		extent.start = handler->end;
	}
	put_extent(writer, &extent);
}

static u32 room_for(const struct op_extent *extent)
{
	if (extent->is_for_signals)
		return OPROFILE_STACK_BYTES;
	return min_t(unsigned long, OPROFILE_STACK_BYTES,
		     BARE_BYTES + PIECE_HEADS + extent->end - extent->start);
}

/* False if the arena is full. */
static bool begin(struct writer *writer, struct op_stack *stack,
		  const struct op_extent *extent)
{
	u32 room = room_for(extent);

	*stack = (struct op_stack){ .head = op_arena_claim(BARE_BYTES, &room) };
	if (!stack->head)
		return false;
	*stack->head = (struct oprofile_stack){};
	writer->head = stack->head;
	writer->at = stack->head + 1;
	writer->end = (void *)stack->head + room;
	return true;
}

/*
 * In a context switch the page tables change before current does, and an NMI
 * can strike between. Then neither the stack nor the code can be read.
 */
static bool is_switching(const struct writer *writer, struct pt_regs *user)
{
	u8 byte;

	return in_nmi() && !writer->last &&
	       !op_user_read(&byte, instruction_pointer(user), sizeof(byte));
}

/* Adds all that follows the callers. @user may be NULL. */
static void finish(struct writer *writer, struct op_stack *stack,
		   struct pt_regs *user, const struct op_extent *extent)
{
	if (stack->head->flags & OPROFILE_STACK_KERNEL_SHORT)
		user = NULL;
	if (user)
		put_registers(writer, user);
	stack->bare_bytes = writer->at - (void *)stack->head;
	if (user)
		put_extent(writer, extent);
	if (user && extent->is_for_signals)
		put_interrupted(writer, extent);
	if (user && is_switching(writer, user))
		stack->head->flags |= OPROFILE_STACK_SWITCHING;
	stack->bytes = writer->at - (void *)stack->head;
}

void op_stack_capture(struct op_stack *stack, struct pt_regs *regs)
{
	struct writer writer = { .task = current, .may_lock = may_lock(regs) };
	struct pt_regs *user = user_regs_of(current, regs);
	struct op_extent extent = {};

	if (user)
		extent = op_extent_from(current, user_stack_pointer(user),
					writer.may_lock);
	if (!begin(&writer, stack, &extent))
		return;
	if (!user_mode(regs))
		put_callers(&writer, regs);
	finish(&writer, stack, user, &extent);
}

void op_stack_park(struct op_parked *parked, struct task_struct *task)
{
	struct pt_regs *user = user_regs_of(task, NULL);

	parked->frames[0] = 0;
	parked->nr_frames = op_unwind_parked(task, parked->frames,
					     OP_MAX_CALLERS, &parked->is_short);
	if (!parked->nr_frames) {
		parked->nr_frames = 1;
		parked->is_short = true;
	}
	parked->has_user = user;
	if (user)
		parked->user = *user;
}

void op_stack_capture_parked(struct op_stack *stack, struct op_parked *parked,
			     struct task_struct *task)
{
	struct writer writer = { .task = task, .may_lock = true };
	struct pt_regs *user = parked->has_user ? &parked->user : NULL;
	unsigned int count = parked->nr_frames - 1;
	struct op_extent extent = {};

	if (user && task)
		extent = op_extent_from(task, user_stack_pointer(user), true);
	if (!begin(&writer, stack, &extent))
		return;
	memcpy(writer.at, parked->frames + 1, count * sizeof(u64));
	add_callers(&writer, count, parked->is_short);
	finish(&writer, stack, user, &extent);
}

bool op_stack_is_unmoved(struct op_parked *parked)
{
	struct pt_regs *now = task_pt_regs(current), *then = &parked->user;

	return parked->has_user &&
	       instruction_pointer(now) == instruction_pointer(then) &&
	       user_stack_pointer(now) == user_stack_pointer(then);
}

void op_stack_strip(struct op_stack *stack)
{
	stack->head->nr_pieces = 0;
	stack->bytes = stack->bare_bytes;
}

void op_stack_release(struct op_stack *stack)
{
	if (stack->head)
		op_arena_release();
}
