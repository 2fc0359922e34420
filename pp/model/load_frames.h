/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Brings the nodes of a session's stored trees into a profile, as needed. */
#ifndef PP_MODEL_LOAD_FRAMES_H
#define PP_MODEL_LOAD_FRAMES_H

#include "pp/model/profile.h"

/** Set the first three; the rest begins as zero. */
struct pp_frame_loader {
	struct pp_profile *profile;
	const struct pp_session *session;
	const struct pp_query *query; /* NULL unless frames are to be sites */
	struct op_map roles; /* of images, by whose samples they would hold */
	struct op_tally images; /* the profile's index, plus 1, by id */
	struct op_map trees; /* what each stored node has become, by tree */
	struct op_map shared; /* nodes that may be asked for again */
	uint64_t start_ms, end_ms; /* the time of the last group */
	uint32_t span; /* how often that has changed */
	OP_VEC(uint32_t) pending;
};

/** What tells the samples of one image, application, event, thread and CPU. */
struct pp_owner_key {
	uint64_t image, application, event, thread, cpu, separate;
};

struct pp_owner_key pp_owner_key_of(const struct odb_group *group,
				    uint64_t image);

/** Whether the stack at @node of @group is a passage; see stacks.h. */
OP_MUST_CHECK struct op_error *pp_frames_passage(struct pp_frame_loader *loader,
						 const struct odb_group *group,
						 uint32_t node, bool *ret);

/* Each of these returns a node of the profile, or 0 without memory. */

/** The frame @node of @group, with its callers. */
uint32_t pp_frames_load(struct pp_frame_loader *loader,
			const struct odb_group *group, uint32_t node);

/** A frame with no known caller: a root, unless @cut says why there is none. */
uint32_t pp_frames_lone(struct pp_frame_loader *loader,
			const struct odb_group *when, struct pp_frame frame);

/** PP_PREEMPTED_NAME, as a callee of @node. */
uint32_t pp_frames_preempted(struct pp_frame_loader *loader, uint32_t node);

void pp_frame_loader_release(struct pp_frame_loader *loader);

#endif
