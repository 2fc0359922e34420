/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A sample with a stack takes 64 KB of a ring, which so lasts for milliseconds:
 * less than reading symbols or a commit can take. The relay is a thread that
 * touches no file, and only moves the used part of each record to a queue.
 */
#ifndef DAEMON_COLLECT_PERF_RELAY_H
#define DAEMON_COLLECT_PERF_RELAY_H

#include <stddef.h>

#include "daemon/collect/perf-ring.h"
#include "libutil/error.h"

struct opd_relay;
/** The queue of one ring. */
struct opd_lane;

/** Copy @record to @to, which has room for it, and return the size there. */
typedef size_t opd_relay_copy(void *to, const struct perf_event_header *record);

OP_MUST_CHECK struct op_error *opd_relay_open(opd_relay_copy *copy,
					      struct opd_relay **ret);
/** Its lanes must have been removed. NULL is allowed. */
void opd_relay_close(struct opd_relay *relay);

/** For poll(): readable when opd_relay_fetch() is due, as it is at first. */
int opd_relay_fd(const struct opd_relay *relay);

/** Do all reading of @ring, which stays mapped meanwhile. NULL on failure. */
struct opd_lane *opd_relay_add(struct opd_relay *relay,
			       const struct opd_perf_ring *ring);
/** A NULL @lane is allowed. */
void opd_relay_remove(struct opd_lane *lane);

/**
 * Make readable all that the rings have got so far. Returns how many samples
 * there was no memory for. The first call starts the thread, so privilege must
 * be gone by then.
 */
uint64_t opd_relay_fetch(struct opd_relay *relay);

/** The time of the next record; UINT64_MAX if there is none. */
uint64_t opd_lane_next_ns(const struct opd_lane *lane);

/** Read that record. It is good until the next call or fetch. */
const struct perf_event_header *opd_lane_next(struct opd_lane *lane);

/** Whether its ring may have dropped samples between the last two fetches. */
bool opd_lane_was_full(const struct opd_lane *lane);

#endif
