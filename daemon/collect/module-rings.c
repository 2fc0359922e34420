/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "daemon/collect/module-rings.h"

#include <errno.h>
#include <sys/mman.h>

#include "libutil/prefetch.h"

#define NO_SAMPLE UINT64_MAX
#define AHEAD_BYTES 192

struct ring {
	struct oprofile_ring *control; /* NULL until the CPU has a ring */
	const char *data;
	/* The module's totals at the start of this pass, and of the last. */
	struct oprofile_ledger now, before;
	const struct oprofile_sample *oldest; /* of those that are unread */
	uint64_t position, freed;
	uint64_t samples_read; /* in this pass */
};

/* The oldest unread sample of some rings. */
struct winner {
	uint64_t time_ns; /* or NO_SAMPLE */
	uint64_t cpu;
};

struct opd_module_rings {
	uint32_t cpus, mapped, ring_bytes;
	/* A tournament: N is the older of 2N and 2N + 1. Rings begin at @cpus.
	 */
	struct winner *winners;
	struct ring of_cpu[];
};

static size_t mapping_bytes(const struct opd_module_rings *rings)
{
	return (size_t)getpagesize() + rings->ring_bytes;
}

struct opd_module_rings *opd_module_rings_new(uint32_t cpus,
					      uint32_t ring_bytes)
{
	OP_AUTO(free)
	struct opd_module_rings *rings =
		calloc(1, sizeof(*rings) + cpus * sizeof(struct ring));

	if (!rings)
		return NULL;
	rings->cpus = cpus;
	rings->ring_bytes = ring_bytes;
	rings->winners = calloc(2 * (cpus + 1UL), sizeof(*rings->winners));
	if (!rings->winners)
		return NULL;
	for (size_t at = 0; at < 2 * (cpus + 1UL); at++)
		rings->winners[at].time_ns = NO_SAMPLE;
	return OP_MOVE(rings);
}

void opd_module_rings_free(struct opd_module_rings *rings)
{
	if (!rings)
		return;
	for (uint32_t cpu = 0; cpu < rings->cpus; cpu++)
		if (rings->of_cpu[cpu].control)
			munmap(rings->of_cpu[cpu].control,
			       mapping_bytes(rings));
	free(rings->winners);
	free(rings);
}

static struct op_error *map_ring(struct opd_module_rings *rings, int device,
				 uint32_t cpu)
{
	void *map = mmap(NULL, mapping_bytes(rings), PROT_READ | PROT_WRITE,
			 MAP_SHARED, device, (off_t)cpu * getpagesize());

	if (map == MAP_FAILED && errno == ENXIO) /* it has not been online */
		return NULL;
	if (map == MAP_FAILED)
		return op_error_new(errno, "choose a smaller --cpu-buffer-size",
				    "cannot map the sample buffer of CPU %u",
				    cpu);
	rings->of_cpu[cpu].control = map;
	rings->of_cpu[cpu].data = (const char *)map + getpagesize();
	rings->mapped++;
	return NULL;
}

struct op_error *opd_module_rings_map(struct opd_module_rings *rings,
				      int device, uint32_t count)
{
	if (rings->mapped >= count)
		return NULL;
	for (uint32_t cpu = 0; cpu < rings->cpus; cpu++)
		if (!rings->of_cpu[cpu].control)
			OP_TRY(map_ring(rings, device, cpu));
	return NULL;
}

static struct oprofile_ledger read_ledger(const struct oprofile_ring *control)
{
	for (;;) {
		uint32_t sequence =
			__atomic_load_n(&control->sequence, __ATOMIC_ACQUIRE);
		struct oprofile_ledger ledger = control->ledger;

		__atomic_thread_fence(__ATOMIC_ACQUIRE);
		if (sequence % 2 == 0 &&
		    sequence == __atomic_load_n(&control->sequence,
						__ATOMIC_RELAXED))
			return ledger;
	}
}

/* Steps over the next record. NULL at the head, or at a damaged record. */
static const struct oprofile_record *next_record(struct ring *ring,
						 uint32_t ring_bytes)
{
	uint32_t at = ring->position & (ring_bytes - 1);
	uint64_t left =
		OP_MIN(ring->now.head - ring->position, ring_bytes - at);
	const struct oprofile_record *record = (const void *)(ring->data + at);

	if (left < sizeof(*record) || !record->size || record->size % 8 ||
	    record->size > left)
		return NULL;
	ring->position += record->size;
	return record;
}

/* No processor follows hundreds of rings, or records of many pages, by itself.
 */
static void prefetch(const struct ring *ring, uint32_t ring_bytes)
{
	op_prefetch(ring->data + (ring->position & (ring_bytes - 1)),
		    AHEAD_BYTES);
}

/* Finds the next sample of @ring, and returns its time. */
static uint64_t advance(struct ring *ring, uint32_t ring_bytes)
{
	const struct oprofile_record *record;

	while ((record = next_record(ring, ring_bytes))) {
		if (record->type != OPROFILE_RECORD_SAMPLE ||
		    record->size < sizeof(*ring->oldest))
			continue;
		ring->oldest = (const void *)record;
		ring->samples_read++;
		prefetch(ring, ring_bytes);
		return OP_MIN(ring->oldest->time_ns, NO_SAMPLE - 1);
	}
	return NO_SAMPLE;
}

/* Which ring is next cannot be foreseen, so this does without branches. */
static void enter_next(struct opd_module_rings *rings, uint32_t cpu)
{
	struct winner *winners = rings->winners;
	struct winner best = { advance(&rings->of_cpu[cpu], rings->ring_bytes),
			       cpu };

	for (size_t at = rings->cpus + cpu; at > 1; at /= 2) {
		const struct winner rival = winners[at ^ 1];
		uint64_t beaten = -(uint64_t)(rival.time_ns < best.time_ns);

		winners[at] = best;
		best.cpu ^= (best.cpu ^ rival.cpu) & beaten;
		best.time_ns = OP_MIN(best.time_ns, rival.time_ns);
	}
	winners[1] = best;
}

void opd_module_rings_begin(struct opd_module_rings *rings)
{
	for (uint32_t cpu = 0; cpu < rings->cpus; cpu++) {
		struct ring *ring = &rings->of_cpu[cpu];

		if (!ring->control)
			continue;
		ring->now = read_ledger(ring->control);
		enter_next(rings, cpu);
	}
}

static void free_until(struct ring *ring, uint64_t position)
{
	ring->freed = position;
	__atomic_store_n(&ring->control->tail, position, __ATOMIC_RELEASE);
}

const struct oprofile_sample *
opd_module_rings_next(struct opd_module_rings *rings, uint32_t *cpu)
{
	if (rings->winners[1].time_ns == NO_SAMPLE)
		return NULL;

	*cpu = rings->winners[1].cpu;

	struct ring *ring = &rings->of_cpu[*cpu];
	const struct oprofile_sample *oldest = ring->oldest;
	uint64_t done = ring->position - oldest->record.size;

	/* A long pass must not keep a full ring full. */
	if (done - ring->freed >= rings->ring_bytes / 16)
		free_until(ring, done);
	enter_next(rings, *cpu);
	return oldest;
}

const struct oprofile_sample *
opd_module_rings_peek(const struct opd_module_rings *rings)
{
	const struct winner *next = &rings->winners[1];

	return next->time_ns == NO_SAMPLE ? NULL :
					    rings->of_cpu[next->cpu].oldest;
}

static enum odb_loss loss_of(int cause)
{
	switch (cause) {
	case OPROFILE_LOST_OVERFLOW:
		return ODB_LOSS_OVERFLOW;
	case OPROFILE_LOST_NO_REGS:
		return ODB_LOSS_INVALID;
	default:
		return ODB_LOSS_OTHER;
	}
}

static void account(const struct ring *ring, struct odb_ledger *ledger)
{
	uint64_t taken = ring->now.taken - ring->before.taken;
	uint64_t explained = ring->samples_read;

	for (int cause = 0; cause < OPROFILE_LOSS_SLOTS; cause++) {
		uint64_t lost =
			ring->now.lost[cause] - ring->before.lost[cause];

		ledger->lost[loss_of(cause)] += lost;
		explained += lost;
	}
	ledger->taken += taken;
	if (taken > explained)
		ledger->lost[ODB_LOSS_INVALID] += taken - explained;
}

void opd_module_rings_end(struct opd_module_rings *rings,
			  struct odb_ledger *ledger)
{
	for (uint32_t cpu = 0; cpu < rings->cpus; cpu++) {
		struct ring *ring = &rings->of_cpu[cpu];

		if (!ring->control)
			continue;
		account(ring, ledger);
		ring->before = ring->now;
		ring->samples_read = 0;
		ring->position = ring->now.head;
		free_until(ring, ring->position);
	}
}

uint64_t opd_module_rings_missed_ns(const struct opd_module_rings *rings)
{
	uint64_t sum = 0;

	for (uint32_t cpu = 0; cpu < rings->cpus; cpu++)
		sum += rings->of_cpu[cpu].now.missed_ns;
	return sum;
}
