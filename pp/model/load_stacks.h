/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Loads the stacks of one session. The flat samples decide what a profile
 * holds, and a stored stack only gives callers to one of them. So selection and
 * totals are those of the flat report, whichever file may be damaged.
 */
#ifndef PP_MODEL_LOAD_STACKS_H
#define PP_MODEL_LOAD_STACKS_H

#include "pp/model/load_frames.h"

/** Set @needs and what @frames asks for; the rest begins as zero. */
struct pp_stack_loader {
	unsigned int needs;
	struct pp_frame_loader frames;
	struct op_map owners; /* of the selected samples */
	struct op_map classes; /* the number of each set of owners kept apart */
	struct op_tally stacks; /* index plus 1, by class and node */
	struct op_map passages; /* index plus 1, by node, column and period */
};

/** Take in the selected samples of @group, which belong to @slice. */
OP_MUST_CHECK struct op_error *pp_stacks_expect(struct pp_stack_loader *loader,
						struct odb_group group,
						struct pp_slice *slice);

/** After all the samples: give each its stack. */
OP_MUST_CHECK struct op_error *pp_stacks_load(struct pp_stack_loader *loader);

void pp_stack_loader_release(struct pp_stack_loader *loader);

#endif
