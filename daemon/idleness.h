/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Whether a process tree mostly does not run, which its samples cannot tell.
 * Now and then it looks at each thread. Time spent waiting for a CPU is never
 * idleness, so the load of others makes none.
 */
#ifndef DAEMON_IDLENESS_H
#define DAEMON_IDLENESS_H

#include "daemon/maps/proc.h"
#include "libutil/map.h"

/** All zero watches nothing. */
struct opd_idleness {
	uint32_t root;
	uint64_t last_ns, due_ns;
	uint64_t samples; /* at the last look */
	double watched_ns, sampled_ns;
	double running_ns; /* of all threads together */
	struct op_map threads;
	/* Of the threads that are gone: their running, and that by its share.
	 */
	double work_ns, steady_ns;
};

/** Forget all, and watch @root; with 0, nothing. */
void opd_idleness_begin(struct opd_idleness *idleness, uint32_t root);

/** When to look again; UINT64_MAX for never. */
uint64_t opd_idleness_due_ns(const struct opd_idleness *idleness);

/** @samples have been taken so far, at about @frequency_hz. */
void opd_idleness_look(struct opd_idleness *idleness, struct opd_opener *opener,
		       uint64_t samples, uint64_t frequency_hz);

/** Set the watched and idle time of @interval. */
void opd_idleness_describe(const struct opd_idleness *idleness,
			   struct odb_interval *interval);

#endif
