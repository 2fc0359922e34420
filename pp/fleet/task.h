/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What oparchive is asked to do for a fleet: its options, and which clash. */
#ifndef PP_FLEET_TASK_H
#define PP_FLEET_TASK_H

#include "pp/select/command.h"
#include "pp/select/query.h"

/** All zero is no task. */
struct pp_fleet_task {
	char *push, *create, *expire; /* URLs */
	char *host, *cluster;
	struct op_strings labels;
	uint64_t max_age_ms;
};

extern const struct pp_option pp_fleet_options[];

static inline bool pp_fleet_task_is_given(const struct pp_fleet_task *task)
{
	return task->push || task->create || task->expire;
}

OP_MUST_CHECK struct op_error *
pp_fleet_task_check(const struct pp_fleet_task *task);

/** Do it, and say on @out what was done. */
OP_MUST_CHECK struct op_error *
pp_fleet_task_run(const struct pp_fleet_task *task,
		  const struct pp_query *query,
		  const struct op_warnings *warnings, FILE *out);

void pp_fleet_task_release(struct pp_fleet_task *task);

#endif
