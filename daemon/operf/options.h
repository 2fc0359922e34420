/* SPDX-License-Identifier: GPL-2.0-or-later */
/* operf's command line, which ends at the first word that is not an option. */
#ifndef DAEMON_OPERF_OPTIONS_H
#define DAEMON_OPERF_OPTIONS_H

#include <sys/types.h>

#include "libop/settings.h"

struct operf_options {
	struct op_settings settings;
	/* What to record: one of these three, or else the whole system. */
	char *const *command;
	pid_t pid;
	const char *cgroup;
	unsigned int targets; /* how many were named */
	uint64_t duration_ns; /* 0 for no limit */
	struct op_strings labels; /* each KEY=VALUE */
	bool append, verbose;
	bool answered; /* help or the version was asked for: there is no more */
};

/** Help goes to @out. Release @options whether or not this succeeds. */
OP_MUST_CHECK struct op_error *
operf_options_parse(int argc, char **argv, FILE *out,
		    struct operf_options *options);

void operf_options_release(struct operf_options *options);
OP_DEFINE_AUTO_VALUE(struct operf_options, operf_options_release)

#endif
