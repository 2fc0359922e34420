/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads the values of operf's options. */
#ifndef DAEMON_OPERF_VALUES_H
#define DAEMON_OPERF_VALUES_H

#include <sys/types.h>

#include "libop/settings.h"

/** Add to @settings each of the comma-separated events of @list. */
OP_MUST_CHECK struct op_error *operf_parse_events(const char *list,
						  struct op_settings *settings);

OP_MUST_CHECK struct op_error *operf_parse_pid(const char *text, pid_t *ret);

/** A decimal number and its unit, which is seconds if there is none. */
OP_MUST_CHECK struct op_error *operf_parse_duration(const char *text,
						    uint64_t *ret_ns);

/**
 * Open a cgroup of the unified hierarchy. @path is as /proc/PID/cgroup gives
 * it, or else the cgroup's directory.
 */
OP_MUST_CHECK struct op_error *operf_open_cgroup(const char *path, int *ret);

#endif
