/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Noticing events that record nothing, and sampling that is throttled. */
#ifndef DAEMON_HEALTH_H
#define DAEMON_HEALTH_H

#include "daemon/collect/collector.h"
#include "daemon/machine.h"

/** What has happened since it was all zero. */
struct opd_health {
	uint64_t samples[OPD_EVENTS_MAX]; /* of each event, stored or not */
	struct odb_ledger committed;
	/* While sampling was on: the time, and the work of all the CPUs. */
	uint64_t sampled_ns, busy_ns;
	uint64_t last_ns, last_busy_ns; /* 0 while it is off */
};

/** Bring the times up to now. @running: sampling is on from now. */
void opd_health_update(struct opd_health *health, bool running);

/** Whether there has been load enough for a silent event to be flagged. */
bool opd_health_saw_load(const struct opd_health *health);

/** Send @to at most two warnings. @pending is what is not committed yet. */
void opd_health_warn(const struct opd_health *health,
		     const struct opd_collector *collector,
		     const struct opd_machine *machine,
		     const struct odb_ledger *pending,
		     const struct op_warnings *to);

#endif
