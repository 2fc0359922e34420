/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A command to be measured. It is forked first of all, so that it inherits
 * nothing of the tool's, and waits to exec until it can be watched.
 */
#ifndef LIBUTIL_COMMAND_H
#define LIBUTIL_COMMAND_H

#include <stdbool.h>
#include <sys/types.h>

#include "libutil/error.h"

struct op_command {
	char *const *argv;
	pid_t pid;
	int fd; /* a byte lets it exec; it answers with an errno, or by closing
		 */
	bool ended;
	int wait_status; /* once it has ended */
};

OP_MUST_CHECK struct op_error *op_command_fork(char *const *argv,
					       struct op_command *command);

/** Let it exec, and return once it has. If it cannot, it exits 126 or 127. */
OP_MUST_CHECK struct op_error *op_command_exec(struct op_command *command);

/** Whether it has ended by now. */
bool op_command_poll(struct op_command *command);

/** Wait for its end. One that was not let to exec exits at once, with 1. */
void op_command_wait(struct op_command *command);

/**
 * End as it did, so that a shell can tell no difference: die of its signal,
 * or return its exit status.
 */
int op_command_imitate(const struct op_command *command);

#endif
