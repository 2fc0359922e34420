/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "daemon/collect/tracer.h"

#include "daemon/jit/jit.h"

struct walk {
	struct opd_tracer *tracer;
	const struct opd_capture *capture;
	const struct opd_sample *sample;
};

static void let_go(struct opd_tracer *tracer)
{
	op_vec_for_each(image, &tracer->held)
		opd_image_put(*image);
	tracer->held.count = 0;
}

void opd_tracer_release(struct opd_tracer *tracer)
{
	let_go(tracer);
	op_vec_release(&tracer->held);
}

static void copy_place(struct opd_frame *frame, const struct opd_sample *sample)
{
	frame->image = sample->image;
	frame->offset = sample->offset;
	frame->date_ms = sample->date_ms;
	frame->slice = sample->slice;
}

static bool locate(void *context, uint64_t address, struct opd_frame *frame)
{
	const struct walk *walk = context;
	const struct opd_capture *capture = walk->capture;
	struct opd_tracer *tracer = walk->tracer;

	if (!capture->in_kernel && address == capture->user->pc) {
		copy_place(frame, walk->sample);
	} else if (capture->process) {
		frame->date_ms = frame->slice = 0;
		frame->image = opd_maps_place(tracer->maps, capture->process,
					      walk->sample->time_ns, address,
					      &frame->offset);
	} else {
		return false;
	}
	if (!frame->image) {
		struct opd_sample there = *walk->sample;

		opd_jit_place(tracer->pipeline->jit, &there, capture->program,
			      address);
		copy_place(frame, &there);
	}
	return frame->image->record.kind != ODB_IMAGE_UNKNOWN;
}

/* The kernel lends an image only until it is asked again. */
static bool push_kernel_frame(struct opd_tracer *tracer, struct opd_frame frame)
{
	if (frame.image->record.kind != ODB_IMAGE_KERNEL) {
		if (!op_vec_push(&tracer->held, frame.image))
			return false;
		opd_image_hold(frame.image);
	}
	tracer->stack.frames[tracer->stack.count++] = frame;
	return true;
}

/* A call can be the last instruction of a module or of a BPF program. */
static struct opd_frame place_caller(struct opd_kernel *kernel,
				     const struct opd_frame *callee,
				     uint64_t address, uint64_t time_ns)
{
	bool returns =
		!opd_kernel_is_entry(kernel, callee->image, callee->offset);
	struct opd_frame frame = { .kind = returns ? ODB_FRAME_RETURN :
						     ODB_FRAME_INSTRUCTION };

	frame.image = opd_kernel_resolve(kernel, address - returns, time_ns,
					 &frame.offset);
	frame.offset += returns;
	return frame;
}

static enum opd_cut add_kernel(const struct walk *walk)
{
	const struct opd_capture *capture = walk->capture;
	struct opd_tracer *tracer = walk->tracer;
	struct opd_frame frame = { .kind = ODB_FRAME_INSTRUCTION };

	copy_place(&frame, walk->sample);
	if (!push_kernel_frame(tracer, frame))
		return OPD_CUT_LIMIT;
	for (size_t i = 0; i < capture->caller_count; i++) {
		if (tracer->stack.count >= tracer->depth)
			return OPD_CUT_DEPTH;
		if (capture->callers[i] <= INT64_MAX)
			return OPD_CUT_MAP;
		frame = place_caller(tracer->pipeline->kernel, &frame,
				     capture->callers[i],
				     walk->sample->time_ns);
		if (!push_kernel_frame(tracer, frame))
			return OPD_CUT_LIMIT;
	}
	return capture->kernel_cut;
}

void opd_tracer_trace(struct opd_tracer *tracer,
		      const struct opd_capture *capture,
		      struct opd_sample *sample)
{
	struct walk walk = { tracer, capture, sample };
	const struct opd_locator locator = { locate, &walk };
	struct opd_stack *stack = &tracer->stack;

	let_go(tracer);
	stack->count = 0;
	stack->cut = capture->in_kernel ? add_kernel(&walk) : OPD_WHOLE;
	if (!stack->cut && capture->user)
		opd_unwind(capture->user, &locator, tracer->depth, stack);
	if (stack->cut == OPD_CUT_BYTES && capture->switching)
		stack->cut = OPD_CUT_KERNEL;
	if (!stack->count) {
		copy_place(stack->frames, sample);
		stack->frames[stack->count++].kind = ODB_FRAME_INSTRUCTION;
		stack->cut = stack->cut ?: OPD_CUT_BYTES;
	}
	sample->stack = stack;
}
