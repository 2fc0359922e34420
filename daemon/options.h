/* SPDX-License-Identifier: GPL-2.0-or-later */
/* oprofiled's command line: opcontrol's settings, and the classic spellings. */
#ifndef DAEMON_OPTIONS_H
#define DAEMON_OPTIONS_H

#include <sys/types.h>

#include "libop/settings.h"

struct opd_options {
	struct op_settings settings;
	pid_t target; /* 0: the whole system */
	bool verbose;
	bool answered; /* help or the version was asked for: there is no more */
};

/** Help goes to @out. Release @options whether or not this succeeds. */
OP_MUST_CHECK struct op_error *opd_options_parse(int argc, const char **argv,
						 FILE *out,
						 struct opd_options *options);

void opd_options_release(struct opd_options *options);
OP_DEFINE_AUTO_VALUE(struct opd_options, opd_options_release)

#endif
