/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Options from a table, for the tools whose options scripts shorten, as
 * getopt_long() lets them and popt does not.
 */
#ifndef LIBUTIL_OPTIONS_H
#define LIBUTIL_OPTIONS_H

#include <stdbool.h>

#include "libutil/error.h"

/** A table of these ends with one that has no name. */
struct op_option {
	const char *name;
	int code; /* its letter, or from OP_OPTION_NO_LETTER on */
	/* What --help calls its value; NULL for none, "[=N]" if optional. */
	const char *argument;
	const char *help;
};

#define OP_OPTION_NO_LETTER 0x100

/**
 * The next option of @argv, whose value is in optarg; or NULL, with the other
 * words from optind on. With @in_order, the first of those ends the options.
 */
OP_MUST_CHECK struct op_error *op_options_next(const struct op_option *table,
					       bool in_order, int argc,
					       char **argv,
					       const struct op_option **ret);

/** A line of help for each option. */
void op_options_print(FILE *out, const struct op_option *table);

#endif
