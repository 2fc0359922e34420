// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Adding and draining both keep interrupts off, so only an NMI can cut into
 * either, and it ends before they go on. Thus the drain never meets a slot that
 * is half filled, and the ring, which the timer's interrupt writes too, has one
 * writer at a time.
 */
#include <asm/local.h>
#include <linux/irq_work.h>
#include <linux/percpu.h>
#include <linux/slab.h>
#include <linux/smp.h>

#include "ring.h"
#include "sample.h"
#include "stage.h"

/* Samples pile up only for as long as interrupts stay off. */
#define SLOTS 128

struct stage {
	struct irq_work work;
	local_t head, tail;
	local_t dropped; /* not yet in the ledger */
	struct op_capture slots[SLOTS];
};

static DEFINE_PER_CPU(struct stage *, stages);

/* IRQ context. A sample added meanwhile has queued the work again. */
static void drain(void *unused)
{
	struct stage *stage = this_cpu_read(stages);
	unsigned long head = local_read(&stage->head);

	lockdep_assert_irqs_disabled();
	barrier();
	for (unsigned long at = local_read(&stage->tail); at != head; at++) {
		op_sample_store(&stage->slots[at % SLOTS]);
		smp_wmb(); /* pairs with op_stages_flush() */
		local_inc(&stage->tail);
	}
	for (long left = local_read(&stage->dropped); left; left--) {
		op_ring_lose(OPROFILE_LOST_OVERFLOW);
		smp_wmb(); /* likewise */
		local_dec(&stage->dropped);
	}
}

static void drain_work(struct irq_work *work)
{
	drain(NULL);
}

/* Any context, with interrupts off. NULL if the stage is full. */
static struct op_capture *claim_slot(struct stage *stage)
{
	unsigned long head;

	do {
		head = local_read(&stage->head);
		if (head - local_read(&stage->tail) >= SLOTS)
			return NULL;
	} while (local_cmpxchg(&stage->head, head, head + 1) != head);
	return &stage->slots[head % SLOTS];
}

void op_stage_add(u8 event, struct pt_regs *regs, u64 now_ns)
{
	struct op_capture *slot;
	struct stage *stage;
	unsigned long flags;

	local_irq_save(flags);
	stage = this_cpu_read(stages);
	slot = claim_slot(stage);
	if (slot)
		op_sample_capture(slot, event, regs, now_ns);
	else
		local_inc(&stage->dropped);
	irq_work_queue(&stage->work);
	local_irq_restore(flags);
}

static bool has_samples(int cpu, void *unused)
{
	/* Pairs with op_stage_create(). */
	struct stage *stage = smp_load_acquire(per_cpu_ptr(&stages, cpu));

	return stage && (local_read(&stage->head) != local_read(&stage->tail) ||
			 local_read(&stage->dropped));
}

void op_stages_flush(void)
{
	on_each_cpu_cond(has_samples, drain, NULL, true);
	/* A CPU that was spared had published before it moved its tail. */
	smp_rmb();
}

int op_stage_create(unsigned int cpu)
{
	struct stage *stage;

	if (per_cpu(stages, cpu))
		return 0;
	stage = kzalloc_node(sizeof(*stage), GFP_KERNEL, cpu_to_node(cpu));
	if (!stage)
		return -ENOMEM;
	stage->work = IRQ_WORK_INIT_HARD(drain_work);
	smp_store_release(per_cpu_ptr(&stages, cpu), stage);
	return 0;
}

/* A CPU runs its pending work before it goes offline. */
void op_stages_destroy(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		struct stage *stage = per_cpu(stages, cpu);

		if (stage)
			irq_work_sync(&stage->work);
		per_cpu(stages, cpu) = NULL;
		kfree(stage);
	}
}
