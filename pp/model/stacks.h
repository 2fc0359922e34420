/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The stacks of a profile, as one prefix tree of places. Every selected sample
 * is in exactly one stack: a sample that was recorded without one has a stack
 * of one frame.
 */
#ifndef PP_MODEL_STACKS_H
#define PP_MODEL_STACKS_H

#include "libutil/error.h"
#include "pp/symbols/image.h"

/** Why a stack stops short. Those before PP_CUT_OTHER are stored numbers. */
enum pp_cut {
	PP_WHOLE,
	PP_CUT_DEPTH,
	PP_CUT_BYTES,
	PP_CUT_MAP,
	PP_CUT_RULES,
	PP_CUT_LIMIT,
	PP_CUT_KERNEL,
	PP_CUT_OTHER,
	PP_CUT_LOST, /* the sample is stored, but its stack is damaged */
	PP_CUTS
};

/** Node N is frames.at[N - 1], and comes after its parent. */
struct pp_frame {
	uint32_t parent; /* the caller's node; 0 for an outermost frame */
	bool after_call; /* @offset is a return address */
	uint8_t cut; /* enum pp_cut, of the stacks through it */
	bool selected; /* for stack_arcs.h: as in struct pp_site */
	struct pp_image *application; /* likewise */
	/* NULL for the root of the stacks that stop short. */
	struct pp_image *image;
	uint64_t offset;
};

/** Several may have the same node and owners; they add up. */
struct pp_stack {
	uint32_t node; /* of the innermost frame */
	uint32_t site; /* the node that @slice has: only for a wait, another */
	struct pp_slice *slice; /* that has its samples */
	struct pp_column *column;
	struct pp_image *application; /* the program that the thread ran */
	const struct odb_thread *thread; /* with PP_NEED_THREADS; may be NULL */
	uint64_t start_ms, end_ms; /* with PP_NEED_TIMES; 0 if unknown */
	uint64_t count; /* scaled as the column's slices are */
	unsigned int separate; /* as its samples were stored */
};

/** A stack that passes through selected code, to a sample that is not. */
struct pp_passage {
	uint32_t node;
	struct pp_column *column;
	uint64_t period, count; /* as in a slice */
};

/** Of some selected counts: those with a stack, without one, and cut. */
struct pp_cuts {
	uint64_t recorded, unrecorded, cut, cut_by[PP_CUTS];
};

struct pp_stacks {
	OP_VEC(struct pp_frame) frames; /* only those that a stack uses */
	OP_VEC(struct pp_stack) counts;
	OP_VEC(struct pp_passage) passages; /* for stack_arcs.h */
	struct pp_cuts samples, waits;
	bool recorded, cut; /* whether either has any such */
	bool could_be_deeper; /* one was cut at less than the greatest depth */
	bool by_module; /* it recorded one of the sessions */
};

/** The place that names @frame, which has an image, once that is named. */
static inline const struct pp_place *
pp_frame_place(const struct pp_frame *frame)
{
	return pp_image_place(frame->image, frame->offset - frame->after_call);
}

/** Ask for the name of @frame, if it has an image. False without memory. */
static inline OP_MUST_CHECK bool pp_frame_want(const struct pp_frame *frame)
{
	return !frame->image ||
	       pp_image_want(frame->image, frame->offset - frame->after_call);
}

/**
 * What stands for the root of the stacks that stop short, where a row needs an
 * image. It is in no profile, and has one place, in PP_NO_SYMBOL.
 */
struct pp_image *pp_cut_image(void);

/** Say how many of @stacks stop short and why, and how many are missing. */
void pp_stacks_warn_of_cuts(const struct pp_stacks *stacks,
			    const struct op_warnings *warnings);

#endif
