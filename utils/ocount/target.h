/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What is counted, and the places that it comes to: CPUs, or threads. */
#ifndef UTILS_OCOUNT_TARGET_H
#define UTILS_OCOUNT_TARGET_H

#include <stdint.h>

#include "libutil/error.h"
#include "libutil/vec.h"

enum ocount_mode {
	OCOUNT_NOTHING,
	OCOUNT_COMMAND,
	OCOUNT_PROCESSES,
	OCOUNT_THREADS,
	OCOUNT_CPUS,
	OCOUNT_SYSTEM,
};

/** Numbers of CPUs, processes or threads. */
typedef OP_VEC(int) ocount_ids;

struct ocount_target {
	enum ocount_mode mode;
	ocount_ids ids; /* those named, or the command's pid */
	char **command;
};

static inline bool ocount_target_is_cpus(const struct ocount_target *target)
{
	return target->mode == OCOUNT_CPUS || target->mode == OCOUNT_SYSTEM;
}

bool ocount_ids_contain(const ocount_ids *ids, int id);

/** Add the comma list @list, of what the mode says. CPUs may be ranges. */
OP_MUST_CHECK struct op_error *ocount_target_add(struct ocount_target *target,
						 const char *list);

/** Fail if something that was named is not there. */
OP_MUST_CHECK struct op_error *
ocount_target_check(const struct ocount_target *target);

/** Fill the empty @places with those of this moment, in ascending order. */
OP_MUST_CHECK struct op_error *
ocount_target_places(const struct ocount_target *target, ocount_ids *places);

/** Whether it names processes or threads, and all of them have ended. */
bool ocount_target_ended(const struct ocount_target *target);

#endif
