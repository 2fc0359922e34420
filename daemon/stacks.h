/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The stacks counted since the last flush, and a tree for each application,
 * which lasts across flushes while there is room for it.
 */
#ifndef DAEMON_STACKS_H
#define DAEMON_STACKS_H

#include "daemon/collect/collector.h"
#include "libdb/writer.h"
#include "libutil/map.h"

/** The nodes that all trees may have, at about 24 bytes each. */
#define OPD_STACKS_ROOM (1 << 20)

/** The dates of some samples. All zero is that of none. */
struct opd_span {
	uint64_t start_ms, end_ms;
};

static inline void opd_span_extend(struct opd_span *span, uint64_t date_ms)
{
	if (!span->end_ms || date_ms < span->start_ms)
		span->start_ms = date_ms;
	span->end_ms = OP_MAX(span->end_ms, date_ms + 1);
}

/** Set the first two, and zero the rest. */
struct opd_stacks {
	size_t room; /* in nodes */
	unsigned int separate;
	struct op_map applications;
	size_t nodes;
	uint64_t began_ns; /* the first sample's time: spans grow from there */
};

/**
 * Count the stack of @sample for @application, and say in *@cut why it is
 * stored short, if it is. False without memory, and nothing is counted.
 */
OP_MUST_CHECK bool opd_stacks_add(struct opd_stacks *stacks,
				  struct opd_image *application,
				  const struct opd_sample *sample,
				  enum opd_cut *cut);

/** Whether only a flush can keep new stacks from being cut for lack of room. */
bool opd_stacks_are_crowded(const struct opd_stacks *stacks);

/** As opd_counts_store(), which has put the threads. */
OP_MUST_CHECK struct op_error *opd_stacks_store(struct opd_stacks *stacks,
						struct odb_writer *writer,
						const struct odb_event *events,
						uint64_t start_ms,
						uint64_t end_ms);

/** After a flush: forget the counts, and the trees that are idle or too big. */
void opd_stacks_clear(struct opd_stacks *stacks);

/** The session lacks the trees: it is a new one, or a commit has failed. */
void opd_stacks_restart(struct opd_stacks *stacks);

void opd_stacks_release(struct opd_stacks *stacks);

#endif
