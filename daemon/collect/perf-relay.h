/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A sample with a stack takes 64 KB of a ring, which so lasts for milliseconds:
 * less than reading symbols or a commit can take. The recorder reads stacks
 * where they lie. When it is long busy, a thread that touches no file moves the
 * used part of each record to a queue, which is then read first.
 */
#ifndef DAEMON_COLLECT_PERF_RELAY_H
#define DAEMON_COLLECT_PERF_RELAY_H

#include "daemon/collect/perf-ring.h"
#include "libutil/error.h"

struct opd_relay;
/** One ring and its queue. */
struct opd_lane;

/** The used part of a record: what comes before the stack bytes, and those. */
struct opd_record_parts {
	size_t head_size, stack_size;
};
typedef struct opd_record_parts
opd_record_split(const struct perf_event_header *record);

OP_MUST_CHECK struct op_error *opd_relay_open(opd_record_split *split,
					      struct opd_relay **ret);
/** Its lanes must have been removed. NULL is allowed. */
void opd_relay_close(struct opd_relay *relay);

/**
 * Have the thread look at the rings once in each @period_ns; 0 for never. The
 * first call starts it, so privilege must be gone by then.
 */
void opd_relay_guard(struct opd_relay *relay, uint64_t period_ns);

/** Do all reading of @ring, which stays mapped meanwhile. NULL on failure. */
struct opd_lane *opd_relay_add(struct opd_relay *relay,
			       const struct opd_perf_ring *ring);
/** A NULL @lane is allowed. */
void opd_relay_remove(struct opd_lane *lane);

/** Have @lane leave half of the room in the queues to others. */
void opd_lane_yield(struct opd_lane *lane);

/** As opd_perf_ring_refresh(). */
void opd_lane_refresh(struct opd_lane *lane);

/** As opd_perf_ring_turn(), for all the time since the last call. */
bool opd_lane_turn(struct opd_lane *lane);

/**
 * The head of the next record, or NULL if there is none before @time_ns. It is
 * good until any lane is read again.
 */
const struct perf_event_header *opd_lane_next(struct opd_lane *lane,
					      uint64_t time_ns);

/**
 * The stack bytes of that record. The thread may move them, once, and the
 * kernel then overwrites them. So ask again after use, and start over if they
 * moved.
 */
const unsigned char *opd_relay_stack(struct opd_relay *relay, size_t *size);

#endif
