/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Telling people what the kernel's throttling has cost a recording. */
#ifndef LIBDB_THROTTLE_H
#define LIBDB_THROTTLE_H

#include "libdb/records.h"
#include "libutil/error.h"

/** All zero is a recording with no events and no time. */
struct odb_exposure {
	const struct odb_event *event; /* any one of them */
	size_t event_count;
	uint64_t cpu_khz;
	double cpu_ns; /* how long sampling was on, times the CPUs */
};

/**
 * A warning with the share of the samples lost and the setting to change, or
 * NULL if @ledger shows no throttling. @what names the recording.
 */
OP_MUST_CHECK struct op_error *
odb_throttle_warning(const char *what, const struct odb_ledger *ledger,
		     const struct odb_exposure *exposure);

#endif
