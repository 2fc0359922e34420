/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * One of perf_event's rings. It belongs to an event of our own that never
 * counts, so it outlasts the tasks and the CPUs whose events write to it.
 */
#ifndef DAEMON_COLLECT_PERF_RING_H
#define DAEMON_COLLECT_PERF_RING_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "libutil/macros.h"

/** What every event asks for, which fixes where a record has its time. */
#define OPD_PERF_SAMPLE_TYPE                                         \
	(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | \
	 PERF_SAMPLE_TIME)

/** The start of a sample. What a stack is made from may follow. */
struct opd_perf_sample {
	struct perf_event_header header;
	uint64_t id, address;
	uint32_t tgid, tid;
	uint64_t time_ns;
};

/** The end of every other record. */
struct opd_perf_trailer {
	uint32_t tgid, tid;
	uint64_t time_ns, id;
};

/** Room for any record. */
struct opd_perf_scratch {
	uint64_t words[(UINT16_MAX + 1) / sizeof(uint64_t)];
};

/** Positions count bytes, and never wrap. */
struct opd_perf_ring {
	int fd;
	struct perf_event_mmap_page *control; /* NULL if it is not mapped */
	const char *data;
	uint64_t size; /* a power of two */
	uint64_t freed, tail,
		head; /* given back, read and written up to here */
	uint64_t next_ns; /* of the record at @tail; UINT64_MAX if none */
};

/** Give @attr what all that write to a ring share, and turn it off. */
void opd_perf_fit_attr(struct perf_event_attr *attr);

/** Such attributes, of an event that counts nothing. */
struct perf_event_attr opd_perf_base_attr(void);

/** Map @size bytes for the event @fd, and take it over. Returns 0 or -errno. */
OP_MUST_CHECK int opd_perf_ring_map(struct opd_perf_ring *ring, int fd,
				    uint64_t size);
void opd_perf_ring_unmap(struct opd_perf_ring *ring);

/** See what the kernel has written since the last call. */
void opd_perf_ring_refresh(struct opd_perf_ring *ring);

/**
 * Read the next record, of which there must be one. It is good until the ring
 * is freed, or @scratch is used again.
 */
const struct perf_event_header *
opd_perf_ring_next(struct opd_perf_ring *ring,
		   struct opd_perf_scratch *scratch);

/** Give the room of the records that were read back to the kernel. */
void opd_perf_ring_free(struct opd_perf_ring *ring);

/** Free and refresh it. True if a sample of @sample_size may not have fitted.
 */
bool opd_perf_ring_turn(struct opd_perf_ring *ring, size_t sample_size);

#endif
