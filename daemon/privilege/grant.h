/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What the broker lets the worker see of running processes. It follows from the
 * settings, before the worker exists, so nothing that the worker reads can
 * widen it.
 */
#ifndef DAEMON_PRIVILEGE_GRANT_H
#define DAEMON_PRIVILEGE_GRANT_H

#include <linux/perf_event.h>

#include "libop/settings.h"

/** All zero is the least. */
struct opd_grant {
	bool sampled_stacks; /* registers and stack bytes, in samples */
	bool blocked_stacks; /* opd_copy_blocked_stack() */
};

struct opd_grant opd_grant_for(const struct op_settings *settings);

/**
 * Whether a recorder has a use for such an event. perf_event can also probe any
 * code, watch any memory and signal any process.
 */
bool opd_grant_allows_event(const struct opd_grant *grant,
			    const struct perf_event_attr *attr);

#endif
