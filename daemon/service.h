/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The daemon's side of the control socket (libop/control.h). */
#ifndef DAEMON_SERVICE_H
#define DAEMON_SERVICE_H

#include "daemon/recorder.h"

struct opd_service {
	struct opd_recorder *recorder;
	const struct opd_recorder_config *config;
	int listen_fd, signal_fd;
	pid_t pid; /* the one in the lock file */
	uid_t owner;
};

/** Record, and answer requests, until a shutdown or SIGTERM; then stop. */
OP_MUST_CHECK struct op_error *
opd_service_run(const struct opd_service *service);

#endif
