/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The command that operf runs. It is forked first of all, so that it inherits
 * nothing of the recorder's, and waits to exec until it can be sampled.
 */
#ifndef DAEMON_OPERF_COMMAND_H
#define DAEMON_OPERF_COMMAND_H

#include <stdbool.h>
#include <sys/types.h>

#include "libutil/error.h"

struct opd_command {
	char *const *argv;
	pid_t pid;
	int fd; /* a byte lets it exec; it answers with an errno, or by closing
		 */
	bool ended;
	int wait_status; /* once it has ended */
};

OP_MUST_CHECK struct op_error *opd_command_fork(char *const *argv,
						struct opd_command *command);

/** Let it exec, and return once it has. If it cannot, it exits 126 or 127. */
OP_MUST_CHECK struct op_error *opd_command_exec(struct opd_command *command);

/** Whether it has ended by now. */
bool opd_command_poll(struct opd_command *command);

/** Wait for its end. One that was not let to exec exits at once, with 1. */
void opd_command_wait(struct opd_command *command);

#endif
