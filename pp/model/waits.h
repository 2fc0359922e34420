/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a profile knows of waiting time, beside its counts. */
#ifndef PP_MODEL_WAITS_H
#define PP_MODEL_WAITS_H

#include "libdb/session.h"
#include "libutil/map.h"
#include "pp/select/list.h"
#include "pp/symbols/image.h"

/** The innermost frame of a thread that could have run. */
#define PP_PREEMPTED_NAME "[preempted]"

struct pp_profile;
struct pp_slice;

/** All zero is that of a profile without waits. */
struct pp_waits {
	uint64_t blocked_us, preempted_us; /* of those that it holds */
	uint64_t unplaced_us; /* of them, recorded without a stack */
	/* Of the sleepers that are folded away: */
	struct op_tally folded; /* their thread records, as keys */
	bool only_marked; /* set before loading: their waits load all the same
			   */
	size_t folded_threads;
	uint64_t folded_us;
	struct pp_list folded_names;
	/* Where the output has room for one event only: */
	bool without_waits, without_running;
	bool wall_time; /* its two columns are to be added up */
	struct pp_image *preempted; /* NULL until it is needed */
	struct op_map calls; /* the time in each, by site */
	struct op_map names; /* of calls, by application and symbol */
};

/** Whether @group is left out, even if it is selected. */
bool pp_waits_hide(const struct pp_waits *waits, const struct odb_group *group);

/** The image whose only symbol is PP_PREEMPTED_NAME. NULL without memory. */
struct pp_image *pp_preempted_image(struct pp_profile *profile);

/**
 * Note a wait of @group that @slice has taken, at the key of @count. @call is
 * what its site called, in @called; or both are NULL. False without memory.
 */
OP_MUST_CHECK bool pp_waits_add(struct pp_profile *profile,
				const struct odb_group *group,
				const struct pp_slice *slice,
				struct op_count count, struct pp_image *called,
				const struct odb_frame *call);

/** Before and after the images are named. False without memory. */
OP_MUST_CHECK bool pp_waits_want_calls(const struct pp_waits *waits);
OP_MUST_CHECK bool pp_waits_name_calls(struct pp_waits *waits);

/** The chief calls in which @symbol waits, with commas between; or NULL. */
const char *pp_waits_calls_of(const struct pp_waits *waits,
			      const struct pp_image *application,
			      const struct pp_symbol *symbol);

/** Say what is folded away or left out, and why waits have no stacks. */
void pp_waits_warn(const struct pp_profile *profile,
		   const struct op_warnings *warnings);

void pp_waits_release(struct pp_waits *waits);

#endif
