/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "daemon/collect/perf-ring.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

/* A ring with less to spare than this may have had to drop a sample. */
#define NEARLY_FULL 512

void opd_perf_fit_attr(struct perf_event_attr *attr)
{
	attr->sample_type = OPD_PERF_SAMPLE_TYPE;
	attr->sample_id_all = 1;
	attr->disabled = 1;
	attr->use_clockid = 1;
	attr->clockid = CLOCK_MONOTONIC;
}

struct perf_event_attr opd_perf_base_attr(void)
{
	struct perf_event_attr attr = {
		.size = sizeof(struct perf_event_attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.exclude_kernel = 1,
		.exclude_hv = 1,
	};

	opd_perf_fit_attr(&attr);
	return attr;
}

int opd_perf_ring_map(struct opd_perf_ring *ring, int fd, uint64_t size)
{
	size_t page = getpagesize();
	char *base = mmap(NULL, page + size, PROT_READ | PROT_WRITE, MAP_SHARED,
			  fd, 0);
	if (base == MAP_FAILED) {
		int code = errno;

		close(fd);
		return -code;
	}
	*ring = (struct opd_perf_ring){ .fd = fd,
					.control = (void *)base,
					.data = base + page,
					.size = size,
					.next_ns = UINT64_MAX };
	return 0;
}

void opd_perf_ring_unmap(struct opd_perf_ring *ring)
{
	if (!ring->control)
		return;
	munmap(OP_MOVE(ring->control), getpagesize() + ring->size);
	op_close(&ring->fd);
}

/*
 * A copy of a stack stops at the end of the address space. So after a stack
 * pointer that is near it and not aligned, as a 32-bit program's may be, no
 * record is aligned, and the ring's end can split any field.
 */
static inline void copy_out(const struct opd_perf_ring *ring, uint64_t position,
			    void *to, size_t size)
{
	size_t at = position & (ring->size - 1), before_end = ring->size - at;

	if (size <= before_end) {
		memcpy(to, ring->data + at, size);
		return;
	}
	memcpy(to, ring->data + at, before_end);
	memcpy((char *)to + before_end, ring->data, size - before_end);
}

static struct perf_event_header next_header(const struct opd_perf_ring *ring)
{
	struct perf_event_header header;

	copy_out(ring, ring->tail, &header, sizeof(header));
	return header;
}

static void find_next_time(struct opd_perf_ring *ring)
{
	ring->next_ns = UINT64_MAX;
	if (ring->tail == ring->head)
		return;

	const struct perf_event_header header = next_header(ring);
	size_t at = header.type == PERF_RECORD_SAMPLE ?
			    offsetof(struct opd_perf_sample, time_ns) :
			    header.size - sizeof(struct opd_perf_trailer) +
				    offsetof(struct opd_perf_trailer, time_ns);
	copy_out(ring, ring->tail + at, &ring->next_ns, sizeof(ring->next_ns));
}

void opd_perf_ring_refresh(struct opd_perf_ring *ring)
{
	ring->head =
		__atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE);
	find_next_time(ring);
}

const struct perf_event_header *
opd_perf_ring_next(struct opd_perf_ring *ring, struct opd_perf_scratch *scratch)
{
	size_t size = next_header(ring).size;
	size_t at = ring->tail & (ring->size - 1);
	const void *record = ring->data + at;

	if (size > ring->size - at || at % sizeof(uint64_t)) {
		copy_out(ring, ring->tail, scratch, size);
		record = scratch;
	}
	ring->tail += size;
	find_next_time(ring);
	return record;
}

void opd_perf_ring_free(struct opd_perf_ring *ring)
{
	__atomic_store_n(&ring->control->data_tail, ring->tail,
			 __ATOMIC_SEQ_CST);
	ring->freed = ring->tail;
}

bool opd_perf_ring_turn(struct opd_perf_ring *ring, size_t sample_size)
{
	uint64_t full = ring->freed + ring->size - sample_size - NEARLY_FULL;

	opd_perf_ring_free(ring);
	opd_perf_ring_refresh(ring);
	return ring->head >= full;
}
