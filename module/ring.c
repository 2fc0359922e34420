// SPDX-License-Identifier: GPL-2.0-or-later
#include <linux/log2.h>
#include <linux/mm.h>
#include <linux/percpu.h>
#include <linux/string.h>
#include <linux/vmalloc.h>

#include "arena.h"
#include "ring.h"
#include "wakeup.h"

struct ring {
	/* The control page, then the data. User space can write to both. */
	struct oprofile_ring *shared;
	/* The truth, of which the control page gets a copy. */
	struct oprofile_ledger ledger;
	u32 sequence;
};

static DEFINE_PER_CPU(struct ring, rings);
static u32 ring_bytes __read_mostly;
static u32 watermark_bytes __read_mostly;
static bool with_stacks __read_mostly;
static unsigned int ring_count;

int op_rings_setup(const struct oprofile_setup *setup)
{
	u32 bytes = setup->ring_bytes;

	if (op_rings_are_set_up())
		return -EBUSY;
	if (!is_power_of_2(bytes) || bytes < PAGE_SIZE ||
	    bytes > OPROFILE_RING_MAX_BYTES || !setup->watermark_bytes ||
	    setup->watermark_bytes > bytes / 8 * 7 ||
	    setup->flags & ~OPROFILE_SETUP_STACKS ||
	    memchr_inv(setup->reserved, 0, sizeof(setup->reserved)))
		return -EINVAL;
	ring_bytes = bytes;
	watermark_bytes = setup->watermark_bytes;
	with_stacks = setup->flags & OPROFILE_SETUP_STACKS;
	return 0;
}

bool op_rings_are_set_up(void)
{
	return ring_bytes;
}

bool op_rings_take_stacks(void)
{
	return with_stacks;
}

int op_ring_create(unsigned int cpu)
{
	struct ring *ring = per_cpu_ptr(&rings, cpu);
	struct oprofile_ring *shared;

	if (ring->shared)
		return 0;
	if (with_stacks && op_arena_create(cpu))
		return -ENOMEM;
	shared = vmalloc_user(PAGE_SIZE + ring_bytes);
	if (!shared)
		return -ENOMEM;
	/* Pair with shared_of() and op_rings_count(). */
	smp_store_release(&ring->shared, shared);
	smp_store_release(&ring_count, ring_count + 1);
	return 0;
}

void op_rings_destroy(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		vfree(per_cpu(rings, cpu).shared);
		per_cpu(rings, cpu).shared = NULL;
	}
	op_arenas_destroy();
	ring_count = 0;
	ring_bytes = 0;
}

void op_rings_clear_ledgers(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		memset(per_cpu_ptr(&rings, cpu), 0, sizeof(struct ring));
}

unsigned int op_rings_count(void)
{
	return smp_load_acquire(&ring_count);
}

const struct oprofile_ledger *op_ring_ledger(unsigned int cpu)
{
	return &per_cpu_ptr(&rings, cpu)->ledger;
}

/* NULL if @cpu has no ring. */
static struct oprofile_ring *shared_of(unsigned int cpu)
{
	return smp_load_acquire(&per_cpu_ptr(&rings, cpu)->shared);
}

bool op_rings_past_watermark(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		struct oprofile_ring *shared = shared_of(cpu);
		u64 head = READ_ONCE(op_ring_ledger(cpu)->head);

		if (shared && head - READ_ONCE(shared->tail) >= watermark_bytes)
			return true;
	}
	return false;
}

int op_ring_mmap(struct vm_area_struct *vma)
{
	unsigned long cpu = vma->vm_pgoff;

	if (cpu >= nr_cpu_ids || !cpu_possible(cpu) || !shared_of(cpu))
		return -ENXIO;
	if (!(vma->vm_flags & VM_SHARED) ||
	    vma->vm_end - vma->vm_start != PAGE_SIZE + ring_bytes)
		return -EINVAL;
	return remap_vmalloc_range(vma, shared_of(cpu), 0);
}

/* IRQ context. The first barrier also orders the records before the head. */
static void publish(struct ring *ring)
{
	struct oprofile_ring *shared = ring->shared;

	WRITE_ONCE(shared->sequence, ++ring->sequence);
	smp_wmb();
	shared->ledger = ring->ledger;
	smp_wmb();
	WRITE_ONCE(shared->sequence, ++ring->sequence);
}

static void *at_head(const struct ring *ring)
{
	return (char *)ring->shared + PAGE_SIZE +
	       (ring->ledger.head & (ring_bytes - 1));
}

static u32 padding_before(const struct ring *ring, u32 bytes)
{
	u32 to_end = ring_bytes - (ring->ledger.head & (ring_bytes - 1));

	return to_end < bytes ? to_end : 0;
}

/* The tail only decides whether to write, never where. */
static bool has_room(const struct ring *ring, u32 bytes, u32 spare)
{
	/* Pairs with the reader's release: it has finished with that space. */
	u64 used = ring->ledger.head - smp_load_acquire(&ring->shared->tail);

	return used <= ring_bytes &&
	       ring_bytes - used >= padding_before(ring, bytes) + bytes + spare;
}

bool op_ring_can_spare(u32 bytes)
{
	return has_room(this_cpu_ptr(&rings), bytes, ring_bytes / 8);
}

bool op_ring_can_squeeze(u32 bytes)
{
	return has_room(this_cpu_ptr(&rings), bytes, ring_bytes / 16);
}

void *op_ring_reserve(u32 bytes)
{
	struct ring *ring = this_cpu_ptr(&rings);
	u32 padding = padding_before(ring, bytes);

	lockdep_assert_irqs_disabled();
	if (!has_room(ring, bytes, 0)) {
		op_ring_lose(OPROFILE_LOST_OVERFLOW);
		return NULL;
	}
	if (padding) {
		struct oprofile_record *record = at_head(ring);

		record->type = OPROFILE_RECORD_PADDING;
		record->size = padding;
		ring->ledger.head += padding;
	}
	return at_head(ring);
}

void op_ring_commit(u32 bytes)
{
	struct ring *ring = this_cpu_ptr(&rings);

	ring->ledger.head += bytes;
	ring->ledger.taken++;
	publish(ring);
	if (ring->ledger.head - READ_ONCE(ring->shared->tail) >=
	    watermark_bytes)
		op_wakeup_reader();
}

void op_ring_lose(enum oprofile_loss cause)
{
	struct ring *ring = this_cpu_ptr(&rings);

	ring->ledger.taken++;
	ring->ledger.lost[cause]++;
	publish(ring);
}

void op_ring_miss(u64 duration_ns)
{
	struct ring *ring = this_cpu_ptr(&rings);

	ring->ledger.missed_ns += duration_ns;
	publish(ring);
}
