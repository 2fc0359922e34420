/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The samples counted since the last flush. Collectors use opd_counts_add(). */
#ifndef DAEMON_COUNTS_H
#define DAEMON_COUNTS_H

#include "daemon/stacks.h"

/**
 * The entries that may await a flush: an offset or a stack is one. At a quarter
 * of this a flush is due, so only a session that is held can reach it. Further
 * samples are then counted as lost.
 */
#define OPD_COUNTS_MAX (1 << 22)

/**
 * Each sample is entered in @ledger, and in @samples at the index of its event.
 * The pointers outlive the result.
 */
struct opd_counts *opd_counts_new(struct opd_images *images,
				  unsigned int separate,
				  struct odb_ledger *ledger, uint64_t *samples);
void opd_counts_free(struct opd_counts *counts);

/** Leads to where a sample was counted, until a flush. All zero leads nowhere.
 */
struct opd_shortcut {
	void *group;
	uint64_t round;
};

/** That of the latest sample, if it was flat, undated and stored in full. */
struct opd_shortcut opd_counts_shortcut(const struct opd_counts *counts);

/**
 * Count a sample of weight 1 that differs from that of @shortcut only in
 * @offset and @cpu. If it cannot be done this way, do nothing and return false.
 */
OP_MUST_CHECK bool opd_counts_repeat(struct opd_counts *counts,
				     const struct opd_shortcut *shortcut,
				     uint64_t offset, uint32_t cpu);

/**
 * Put the counts to @writer, as those of the span from @start_ms to @end_ms,
 * with the records that they need. @events are the collector's.
 */
OP_MUST_CHECK struct op_error *opd_counts_store(struct opd_counts *counts,
						struct odb_writer *writer,
						const struct odb_event *events,
						uint64_t start_ms,
						uint64_t end_ms);

/** Where the stacks of its samples are. */
struct opd_stacks *opd_counts_stacks(struct opd_counts *counts);

/** Whether it is time to flush, for want of room. */
bool opd_counts_are_crowded(const struct opd_counts *counts);

/** Forget the counts, and let go of their images and threads. */
void opd_counts_clear(struct opd_counts *counts);

#endif
