/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The process that keeps privilege. It opens things for the worker, and parses
 * nothing but the worker's requests, which it does not trust.
 */
#ifndef DAEMON_PRIVILEGE_BROKER_H
#define DAEMON_PRIVILEGE_BROKER_H

#include <stdbool.h>

#include "daemon/privilege/grant.h"
#include "daemon/privilege/runtimes.h"
#include "libutil/dir.h"

struct opd_broker {
	int fd; /* the socket to the worker */
	struct opd_grant grant;
	struct opd_known_runtimes *runtimes;
	struct op_dir *dir; /* the session directory */
	/** Answers opd_opener_ready(), while the worker waits. */
	bool (*ready)(void *context);
	void *context;
};

/** Answer one request. False once the worker has gone. */
bool opd_broker_serve(const struct opd_broker *broker);

#endif
