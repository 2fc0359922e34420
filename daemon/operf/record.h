/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What operf's worker does: one recording, from its start to its summary. */
#ifndef DAEMON_OPERF_RECORD_H
#define DAEMON_OPERF_RECORD_H

#include "daemon/operf/options.h"
#include "daemon/privilege/opener.h"

#define OPERF_PROGRAM "operf"

struct operf_job {
	const struct operf_options *options;
	const char *dir;
	pid_t target; /* the command or --pid; else 0 */
	int cgroup_fd; /* or 0 */
};

/** Record until @signal_fd is ready, the time is up or --pid has ended. */
OP_MUST_CHECK struct op_error *operf_record(const struct operf_job *job,
					    struct opd_opener *opener,
					    int signal_fd);

#endif
