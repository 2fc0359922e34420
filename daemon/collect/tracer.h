/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Makes a sample's stack out of what either collector has captured. */
#ifndef DAEMON_COLLECT_TRACER_H
#define DAEMON_COLLECT_TRACER_H

#include "daemon/collect/collector.h"
#include "daemon/maps/maps.h"
#include "daemon/unwind/unwind.h"

/** Every pointer is borrowed. */
struct opd_capture {
	bool in_kernel;
	/* Then its callers there, innermost first, without the sample itself.
	 */
	const uint64_t *callers;
	size_t caller_count;
	enum opd_cut kernel_cut; /* why there are no more of them */
	/* NULL for a thread that has no user state, such as the kernel's own.
	 */
	const struct opd_snapshot *user;
	bool switching; /* the CPU had left the memory of that thread */
	struct opd_live_process *process; /* NULL if its map is not known */
	uint64_t program; /* as for opd_jit_place() */
};

/** Set the first three, which outlive it, and zero the rest. */
struct opd_tracer {
	const struct opd_pipeline *pipeline;
	struct opd_maps *maps;
	size_t depth;
	struct opd_stack stack;
	OP_VEC(struct opd_image *) held;
};

/**
 * Give @sample, which is otherwise complete, its stack. That is good until the
 * next call, or the next record that the maps get.
 */
void opd_tracer_trace(struct opd_tracer *tracer,
		      const struct opd_capture *capture,
		      struct opd_sample *sample);

void opd_tracer_release(struct opd_tracer *tracer);

#endif
