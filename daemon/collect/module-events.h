/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Asking the module for events, and explaining its refusals. */
#ifndef DAEMON_COLLECT_MODULE_EVENTS_H
#define DAEMON_COLLECT_MODULE_EVENTS_H

#include "libop/events/counter.h"

/**
 * Start the @count @events on @device, all or none; there are at most
 * OP_EVENTS_MAX. @flags are OPROFILE_START_*. An error names the event at
 * fault.
 */
OP_MUST_CHECK struct op_error *
opd_module_events_start(int device, const struct op_event *events, size_t count,
			uint32_t flags);

#endif
