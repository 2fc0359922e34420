/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Runs with privilege: opens the files in which a process names the code that
 * it generates. Only a regular file of the process's own user is opened, and no
 * link leads out of its root. What is needed to do so after the process has
 * ended is remembered here, so the worker is never believed about it.
 */
#ifndef DAEMON_PRIVILEGE_RUNTIMES_H
#define DAEMON_PRIVILEGE_RUNTIMES_H

#include "daemon/privilege/opener.h"

struct opd_known_runtime {
	pid_t pid; /* 0: the slot is free */
	pid_t own_pid; /* in its own pid namespace */
	uid_t uid;
	bool shares_tmp; /* its /tmp is ours */
	int tmp; /* otherwise its /tmp, while that is held; or -1 */
};

/** All zero is the empty table. */
struct opd_known_runtimes {
	struct opd_known_runtime slots[OPD_RUNTIME_SLOTS];
};

/** A descriptor for the two that open, else 0; or -errno. */
OP_MUST_CHECK int opd_serve_runtime(struct opd_known_runtimes *runtimes,
				    const struct opd_runtime_request *request,
				    const char *path);

#endif
