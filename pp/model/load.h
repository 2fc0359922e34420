/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Loads a profile from the sessions that a query names. */
#ifndef PP_MODEL_LOAD_H
#define PP_MODEL_LOAD_H

#include "pp/model/profile.h"

/** What a report needs beyond the total of each slice. */
enum pp_needs {
	PP_NEED_OFFSETS = 1,
	/* Those stored; without PP_NEED_STACKS, also what stack_arcs.h needs.
	 */
	PP_NEED_ARCS = 2,
	PP_NEED_STACKS = 4,
	/* With stacks: those of two threads, or two time spans, stay apart. */
	PP_NEED_THREADS = 8,
	PP_NEED_TIMES = 16,
	/* Of running and waiting together, the output has room for: */
	PP_NEED_ONE_AXIS = 1 << 8, /* a column each, so threads are merged */
	PP_NEED_WALL_TIME = 1 << 9, /* their sum in time, or else the waits */
	PP_NEED_RUNNING = 1 << 10, /* the running alone */
	/* Waits stay in the scheduler, and none is folded away. */
	PP_NEED_AS_STORED = 1 << 11,
};

/** The column of @group, less what @merge, an enum pp_merge, removes. */
struct pp_column pp_column_of(const struct odb_group *group,
			      unsigned int merge);

/**
 * Fill and finish the empty @profile; release it whatever the result. If no
 * sample is selected, the error says why, and has the code ENODATA.
 * @warnings must outlive the profile.
 * If it has open sessions already, those are read, not the ones of @query.
 */
OP_MUST_CHECK struct op_error *
pp_profile_load(const struct pp_query *query, unsigned int needs,
		const struct op_warnings *warnings, struct pp_profile *profile);

#endif
