/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What --status tells of the recording, beside the settings. */
#ifndef UTILS_OPCONTROL_FIGURES_H
#define UTILS_OPCONTROL_FIGURES_H

#include "libdb/session.h"
#include "utils/opcontrol/call.h"
#include "utils/opcontrol/daemon.h"

/** Bytes that are allocated in a session directory. */
struct disk_use {
	bool known; /* not if there is none, or it is another user's secret */
	uint64_t current, saved, images, logs;
};

struct figures {
	const char *dir;
	struct daemon_state daemon;
	struct odb_session *session; /* the current one; NULL if none opens */
	const struct odb_ledger
		*ledger; /* the daemon's, the session's or NULL */
	struct disk_use disk;
	uint64_t max_size,
		max_age_ms; /* the daemon's, or else the next one's */
};

/** Fill in the empty @figures, and release it whatever the result. */
OP_MUST_CHECK struct op_error *figures_gather(const struct call *call,
					      struct figures *figures);

void figures_release(struct figures *figures);
OP_DEFINE_AUTO_VALUE(struct figures, figures_release)

/** The lines of samples, losses, rate, CPU, memory and disk that apply. */
void figures_print(const struct figures *figures);

/** All of them, as doc/oprofile-reports.5 describes. */
OP_MUST_CHECK struct op_error *
figures_print_json(const struct figures *figures);

#endif
