/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads /proc/kallsyms: the kernel's own symbols in order, then all others. */
#ifndef DAEMON_IMAGES_KALLSYMS_H
#define DAEMON_IMAGES_KALLSYMS_H

#include <stdbool.h>

#include "daemon/privilege/opener.h"

struct opd_ksym {
	uint64_t address; /* 0 if the kernel hides it */
	char type;
	const char *name;
	const char
		*owner; /* a module, "bpf" or the like; NULL for the kernel */
};

/**
 * Pass each symbol to @visit, until it returns false. The strings last only for
 * the call.
 */
OP_MUST_CHECK struct op_error *
opd_kallsyms_scan(struct opd_opener *opener,
		  bool (*visit)(void *context, const struct opd_ksym *symbol),
		  void *context);

/** Whether a symbol of this @type and @name begins a function. */
bool opd_ksym_is_code(char type, const char *name);

#endif
