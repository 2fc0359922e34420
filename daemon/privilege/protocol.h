/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What the worker asks of the broker, over a SOCK_SEQPACKET pair. A reply is an
 * int, 0 or -errno, and with it the descriptor that was opened, if any.
 */
#ifndef DAEMON_PRIVILEGE_PROTOCOL_H
#define DAEMON_PRIVILEGE_PROTOCOL_H

#include <limits.h>

#include "daemon/privilege/opener.h"

enum opd_request_type {
	OPD_REQUEST_OPEN,
	OPD_REQUEST_MKDIR,
	OPD_REQUEST_RENAME,
	OPD_REQUEST_REMOVE,
	OPD_REQUEST_SYSTEM,
	OPD_REQUEST_MAPPED,
	OPD_REQUEST_PERF_EVENT,
	OPD_REQUEST_RUNTIME,
	OPD_REQUEST_READY,
	OPD_REQUEST_COMPARE,
	OPD_REQUEST_STACK,
};

struct opd_request {
	enum opd_request_type type;
	int flags, cpu;
	mode_t mode;
	pid_t pid;
	uint64_t address, hash;
	struct opd_mapped_file file;
	struct opd_runtime_request runtime;
	struct perf_event_attr attr;
	/* Two strings, one after the other; only what is used is sent. */
	char names[2 * PATH_MAX];
};

#endif
