/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Asking the module for events, and explaining its refusals. */
#ifndef DAEMON_COLLECT_MODULE_EVENTS_H
#define DAEMON_COLLECT_MODULE_EVENTS_H

#include "libop/events/counter.h"

struct opd_module_events {
	const struct op_event *at; /* borrowed */
	size_t count; /* at most OP_EVENTS_MAX */
	uint64_t wait_period_ns; /* 0 unless waits are sampled after them */
};

/**
 * Start @events on @device, all or none. @flags are OPROFILE_START_*. An error
 * names the event at fault.
 */
OP_MUST_CHECK struct op_error *
opd_module_events_start(int device, const struct opd_module_events *events,
			uint32_t flags);

#endif
