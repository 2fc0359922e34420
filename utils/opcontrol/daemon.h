/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Starting oprofiled, and talking to it. */
#ifndef UTILS_OPCONTROL_DAEMON_H
#define UTILS_OPCONTROL_DAEMON_H

#include "libdb/records.h"
#include "libop/settings.h"
#include "utils/opcontrol/command.h"

#define DAEMON_NAME "oprofiled"
#define DAEMON_TEXT_MAX 4096

struct daemon_state {
	pid_t pid; /* 0: there is no daemon, and the rest is 0 too */
	pid_t target; /* 0: the whole system */
	bool running;
	enum op_collector collector;
	struct odb_ledger ledger; /* but not its stacks */
	/* 0 where it does not say: */
	uint64_t recent_ns, recent_taken, recent_cpu_ns, cpu_ns, memory_bytes;
	uint64_t max_size, max_age_ms;
	char stacks[DAEMON_TEXT_MAX]; /* empty if there are none */
	char events[DAEMON_TEXT_MAX];
	char warnings[4][DAEMON_TEXT_MAX]; /* each may be empty */
};

/** Whether a daemon listens in @dir. It need not be able to answer. */
bool daemon_is_present(const char *dir);

/** Ask the daemon of @dir, which must be there, to do @verb. */
OP_MUST_CHECK struct op_error *daemon_ask(const char *dir, const char *verb);

/**
 * The state of the daemon of @dir, if any. It is an error if @target is neither
 * 0 nor what that daemon records. The code is ETIMEDOUT after @patience_s.
 */
OP_MUST_CHECK struct op_error *daemon_query(const char *dir, pid_t target,
					    unsigned int patience_s,
					    struct daemon_state *ret);

/** Start a daemon, with sampling off, and wait until it is ready. */
OP_MUST_CHECK struct op_error *daemon_launch(const struct op_settings *settings,
					     const struct command *command);

/** Apply the settings that daemon_launch() gave to @pid. False if unknown. */
bool daemon_settings(pid_t pid, struct op_settings *settings);

#endif
