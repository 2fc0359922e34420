/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The command line of ocount. */
#ifndef UTILS_OCOUNT_OPTIONS_H
#define UTILS_OCOUNT_OPTIONS_H

#include "libutil/error.h"
#include "utils/ocount/target.h"

struct ocount_options {
	struct ocount_target target;
	struct op_strings events;
	const char *output_file;
	uint64_t interval_ns; /* 0: one report, at the end */
	uint64_t intervals; /* 0: no limit */
	bool separate_threads, separate_cpus, brief, verbose;
	bool answered; /* --help or --version was all there was to do */
};

/** @options starts as all zero, and points into @argv. Help goes to @out. */
OP_MUST_CHECK struct op_error *
ocount_options_parse(int argc, char **argv, FILE *out,
		     struct ocount_options *options);

void ocount_options_release(struct ocount_options *options);
OP_DEFINE_AUTO_VALUE(struct ocount_options, ocount_options_release)

#endif
