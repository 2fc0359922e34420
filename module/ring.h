/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * One ring per CPU, shared with the reader. Only its own CPU writes to a ring,
 * with interrupts off, so writing takes no lock.
 */
#ifndef OP_RING_H
#define OP_RING_H

#include <linux/mm_types.h>

#include "oprofile_uapi.h"

/* Process context, under the device's lock. Fixes the size of every ring. */
int op_rings_setup(const struct oprofile_setup *setup);
bool op_rings_are_set_up(void);
/* Any context. If so, each CPU that has a ring has an arena too. */
bool op_rings_take_stacks(void);

/* Process context, one call at a time. Gives @cpu a ring unless it has one. */
int op_ring_create(unsigned int cpu);

/* Process context, with no writer or mapping left. The ledgers stay. */
void op_rings_destroy(void);
/* Process context, while there is no ring. */
void op_rings_clear_ledgers(void);

/* These may run beside the writers and op_ring_create(). */
unsigned int op_rings_count(void);
bool op_rings_past_watermark(void);
int op_ring_mmap(struct vm_area_struct *vma);
/* The module's own copy, which user space cannot touch. */
const struct oprofile_ledger *op_ring_ledger(unsigned int cpu);

/*
 * IRQ context, on a CPU that has a ring. Each sample taken is one call of
 * op_ring_lose(), or one of op_ring_reserve() and, unless that returns NULL
 * and so has counted the loss, one of op_ring_commit().
 *
 * The @bytes reserved are shared with user space: never read them back.
 */
void *op_ring_reserve(u32 bytes);
void op_ring_commit(u32 bytes);
void op_ring_lose(enum oprofile_loss cause);

/* IRQ context, likewise. Whether @bytes leave room for many small records. */
bool op_ring_can_spare(u32 bytes);
/* The same with half that room, for a record that is worth many others. */
bool op_ring_can_squeeze(u32 bytes);

/* IRQ context, likewise. Counts time in which this CPU took no sample. */
void op_ring_miss(u64 duration_ns);

#endif
