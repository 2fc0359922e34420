/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The kernel's counters: one of each event in each place. */
#ifndef UTILS_OCOUNT_COUNTERS_H
#define UTILS_OCOUNT_COUNTERS_H

#include "utils/ocount/events.h"
#include "utils/ocount/scale.h"
#include "utils/ocount/target.h"

/** One event in one place, on each PMU that the place can use. */
struct ocount_cell {
	size_t event;
	int place;
	size_t fd_count;
	int fds[OP_EVENT_PMUS_MAX];
	struct ocount_reading before[OP_EVENT_PMUS_MAX];
	struct ocount_reading latest; /* between the last two reads */
};

struct ocount_counters {
	const struct ocount_target *target;
	const ocount_events *events;
	const struct op_warnings *warnings;
	OP_VEC(struct ocount_cell) cells; /* in ascending order of place */
};

/**
 * Fill the cells, given the other members. A command's count from its exec,
 * and the others from now.
 */
OP_MUST_CHECK struct op_error *
ocount_counters_open(struct ocount_counters *counters);

OP_MUST_CHECK struct op_error *
ocount_counters_read(struct ocount_counters *counters);

void ocount_counters_close(struct ocount_counters *counters);
OP_DEFINE_AUTO_VALUE(struct ocount_counters, ocount_counters_close)

#endif
