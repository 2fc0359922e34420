/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Makes a recorder two processes: the caller, which keeps its privilege and
 * becomes the broker, and a worker that cannot outlive it.
 */
#ifndef DAEMON_PRIVILEGE_SPLIT_H
#define DAEMON_PRIVILEGE_SPLIT_H

#include <stdbool.h>
#include <sys/signalfd.h>

#include "daemon/privilege/grant.h"
#include "daemon/privilege/opener.h"

struct opd_split {
	const char *session_dir;
	struct opd_grant grant;
	void *context;
	/**
	 * The worker's main(). It begins with the caller's privilege, and calls
	 * opd_drop_privilege() before it reads anything of another user's.
	 * SIGTERM and SIGHUP reach it through @signal_fd; others are blocked.
	 */
	int (*work)(void *context, struct opd_opener *opener, int signal_fd);
	/** In the caller: see struct opd_broker. */
	bool (*ready)(void *context);
	/** In the caller: a signal came. It may signal @worker in turn. */
	void (*signal)(void *context, const struct signalfd_siginfo *signal,
		       pid_t worker);
};

/** Block SIGCHLD and the signals that users send. A signalfd of them, or -1. */
int opd_split_signals(void);

/**
 * Run the worker to its end, and give what work() returned. The signals that
 * users send are blocked from here on. A worker that is killed is an error.
 */
OP_MUST_CHECK struct op_error *opd_split_run(const struct opd_split *split,
					     int *status);

/** Give up every capability for good; root also becomes an ordinary user. */
OP_MUST_CHECK struct op_error *opd_drop_privilege(void);

#endif
