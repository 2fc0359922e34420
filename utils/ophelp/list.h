/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The list of events, as text or XML. */
#ifndef UTILS_OPHELP_LIST_H
#define UTILS_OPHELP_LIST_H

#include "libop/events/catalog.h"

struct ophelp_cpu {
	const char *label;
	const char *other; /* libpfm4's name for it; NULL for this machine */
};

/** Visit the events of @cpu; of this machine, those that it can count. */
OP_MUST_CHECK struct op_error *ophelp_visit(const struct ophelp_cpu *cpu,
					    op_event_visitor *visit,
					    void *context);

OP_MUST_CHECK struct op_error *ophelp_list(FILE *out,
					   const struct ophelp_cpu *cpu);

OP_MUST_CHECK struct op_error *ophelp_list_xml(FILE *out,
					       const struct ophelp_cpu *cpu);

#endif
