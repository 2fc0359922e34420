/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One line of KEY=VALUE, quoted as for a shell. Nothing is expanded or run. */
#ifndef LIBOP_ASSIGNMENT_H
#define LIBOP_ASSIGNMENT_H

#include "libutil/error.h"

struct op_assignment {
	char *key; /* NULL for a blank line or a comment */
	char *value;
	const char *comment; /* in the line, from its '#'; or NULL */
};

/**
 * Read @line, which has no line end. Release *@ret even on failure, when it
 * has the key if that much could be read.
 */
OP_MUST_CHECK struct op_error *op_assignment_parse(const char *line,
						   struct op_assignment *ret);

void op_assignment_release(struct op_assignment *assignment);

/** Write KEY=VALUE, on one line and without its end, to read back the same. */
void op_assignment_print(FILE *out, const char *key, const char *value);

#endif
