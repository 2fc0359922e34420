/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The questions that scripts ask about events. Each answer is one line. */
#ifndef UTILS_OPHELP_QUERY_H
#define UTILS_OPHELP_QUERY_H

#include "utils/ophelp/list.h"

OP_MUST_CHECK struct op_error *
ophelp_print_code(FILE *out, const struct ophelp_cpu *cpu, const char *name);

void ophelp_print_default(FILE *out);

/** The unit mask of the specification @text, or else its @extra bits. */
OP_MUST_CHECK struct op_error *ophelp_print_mask(FILE *out, const char *text,
						 bool extra);

/** Number the specifications @texts, up to a NULL, if all can be recorded. */
OP_MUST_CHECK struct op_error *ophelp_check(FILE *out, char *const *texts,
					    bool ignore_count);

#endif
