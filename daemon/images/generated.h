/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where and when the kernel had generated code: BPF programs and stubs. */
#ifndef DAEMON_IMAGES_GENERATED_H
#define DAEMON_IMAGES_GENERATED_H

#include "daemon/privilege/opener.h"

struct opd_function {
	uint64_t start, size;
	uint64_t since_ns, until_ns;
	char *name;
	bool doubtful; /* it may have gone unheard */
};

/** All zero is the empty one. */
struct opd_generated {
	struct opd_function *at; /* by start */
	size_t count, room;
	uint64_t longest;
	bool some_went;
};

/** It copies @function, which is there from its since_ns on. */
void opd_generated_came(struct opd_generated *all,
			const struct opd_function *function);
void opd_generated_went(struct opd_generated *all, uint64_t start,
			uint64_t time_ns);

/** Changes between these times were missed: doubt what was there. */
void opd_generated_gap(struct opd_generated *all, uint64_t from_ns,
		       uint64_t to_ns);

/** Confirm or drop every doubtful function, by /proc/kallsyms. This is slow. */
void opd_generated_confirm(struct opd_generated *all,
			   struct opd_opener *opener);

/** What held @address at some time from @from_ns to @to_ns, or NULL. */
const struct opd_function *opd_generated_find(const struct opd_generated *all,
					      uint64_t address,
					      uint64_t from_ns, uint64_t to_ns);

/** Forget what went before @time_ns. */
void opd_generated_retire(struct opd_generated *all, uint64_t time_ns);

void opd_generated_release(struct opd_generated *all);

#endif
