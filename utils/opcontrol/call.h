/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One call of opcontrol: its command line, with the saved settings beneath. */
#ifndef UTILS_OPCONTROL_CALL_H
#define UTILS_OPCONTROL_CALL_H

#include "utils/opcontrol/command.h"
#include "utils/opcontrol/config.h"

struct call {
	const struct command *command;
	const struct op_warnings *warnings;
	struct config config; /* its settings have the command line's on top */
	char *next_dir; /* the session directory of a daemon started now */
	const char *
		dir; /* the same, or that of the daemon which this call means */
	bool system_daemon; /* a user with no daemon is looking at root's */
};

/** Fill in the rest of @call, which has its command and its warnings. */
OP_MUST_CHECK struct op_error *call_prepare(struct call *call);

void call_release(struct call *call);
OP_DEFINE_AUTO_VALUE(struct call, call_release)

static inline const struct op_settings *call_settings(const struct call *call)
{
	return &call->config.rc.settings;
}

#endif
