/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "daemon/collect/perf-sideband.h"

#include <limits.h>
#include <sys/sysmacros.h>

/* A mapping with the longest path, after a record of losses. */
#define LARGEST_RECORD (PATH_MAX + 256)
#define PEEK_RECORDS 64

/* The layouts are those of perf_event_open(2). */
struct mmap2_record {
	struct perf_event_header header;
	uint32_t tgid, tid;
	uint64_t start, size, offset;
	uint32_t major, minor;
	uint64_t inode, generation;
	uint32_t protection, flags;
	char path[];
};

struct comm_record {
	struct perf_event_header header;
	uint32_t tgid, tid;
	char name[];
};

struct task_record {
	struct perf_event_header header;
	uint32_t tgid, parent_tgid, tid, parent_tid;
};

struct perf_event_attr opd_sideband_attr(void)
{
	struct perf_event_attr attr = opd_perf_base_attr();

	attr.mmap = attr.mmap2 = 1;
	attr.comm = attr.comm_exec = 1;
	attr.task = 1;
	return attr;
}

/*
 * The kernel tells of a loss only once there is room again, when samples have
 * been placed already. So a ring that was ever too full for the largest record
 * counts as having lost one there.
 */
static void look_for_gap(struct opd_sideband *side, uint64_t freed)
{
	uint64_t full = freed + side->ring.size - LARGEST_RECORD;

	opd_perf_ring_refresh(&side->ring);
	if (!side->gap && side->ring.head >= full)
		side->gap = full;
}

void opd_sideband_refresh(struct opd_sideband *side)
{
	look_for_gap(side, side->ring.freed);
}

void opd_sideband_free(struct opd_sideband *side, bool recovering)
{
	uint64_t freed = side->ring.freed;

	opd_perf_ring_free(&side->ring);
	if (recovering)
		side->gap = 0;
	else
		look_for_gap(side, freed);
}

static struct opd_region region_of(const struct mmap2_record *record)
{
	return (struct opd_region){
		.start = record->start,
		.end = record->start + record->size,
		.offset = record->offset,
		.device = makedev(record->major, record->minor),
		.inode = record->inode,
		.generation = record->generation,
		.path = record->path,
	};
}

static void apply_mmap2(struct opd_maps *maps,
			const struct mmap2_record *record, uint64_t time_ns)
{
	const struct opd_moment at = { time_ns, record->tgid, record->tid };
	const struct opd_region region = region_of(record);

	opd_maps_map(maps, &at, &region);
}

static void apply_comm(struct opd_maps *maps, const struct comm_record *record,
		       uint64_t time_ns)
{
	const struct opd_moment at = { time_ns, record->tgid, record->tid };

	if (record->header.misc & PERF_RECORD_MISC_COMM_EXEC)
		opd_maps_exec(maps, &at, record->name);
	else
		opd_maps_rename(maps, &at, record->name);
}

static void apply_task(struct opd_maps *maps, const struct task_record *record,
		       uint64_t time_ns)
{
	const struct opd_moment at = { time_ns, record->tgid, record->tid };

	if (record->header.type == PERF_RECORD_FORK)
		opd_maps_fork(maps, &at, record->parent_tgid,
			      record->parent_tid);
	else
		opd_maps_exit(maps, &at);
}

void opd_sideband_step(struct opd_sideband *side, struct opd_maps *maps,
		       struct opd_perf_scratch *scratch)
{
	uint64_t time_ns = side->ring.next_ns;
	const struct perf_event_header *record =
		opd_perf_ring_next(&side->ring, scratch);

	if (record->type == PERF_RECORD_MMAP2)
		apply_mmap2(maps, (const void *)record, time_ns);
	else if (record->type == PERF_RECORD_COMM)
		apply_comm(maps, (const void *)record, time_ns);
	else if (record->type == PERF_RECORD_FORK ||
		 record->type == PERF_RECORD_EXIT)
		apply_task(maps, (const void *)record, time_ns);

	if (side->gap && side->ring.tail >= side->gap)
		opd_maps_distrust(maps);
}

uint64_t opd_sideband_peek(const struct opd_sideband *side, uint32_t tgid,
			   struct opd_perf_scratch *scratch,
			   struct opd_region *ret)
{
	struct opd_perf_ring ahead = side->ring;

	opd_perf_ring_refresh(&ahead);
	for (int i = 0; i < PEEK_RECORDS && ahead.tail != ahead.head; i++) {
		uint64_t time_ns = ahead.next_ns;
		const struct mmap2_record *record =
			(const void *)opd_perf_ring_next(&ahead, scratch);

		if (record->header.type == PERF_RECORD_MMAP2 &&
		    record->tgid == tgid && record->inode) {
			*ret = region_of(record);
			return time_ns;
		}
	}
	return UINT64_MAX;
}
