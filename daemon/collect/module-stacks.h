/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Gives the module's samples their stacks. The module names only the sampled
 * address, so the callers' need address maps: those of a perf_event collector
 * that has no event to sample.
 */
#ifndef DAEMON_COLLECT_MODULE_STACKS_H
#define DAEMON_COLLECT_MODULE_STACKS_H

#include "daemon/collect/collector.h"
#include "module/oprofile_uapi.h"

struct opd_module_stacks;

/** Needs the recorder's privilege. The stacks have at most @depth frames. */
OP_MUST_CHECK struct op_error *
opd_module_stacks_open(const struct opd_pipeline *pipeline, size_t depth,
		       int device, struct opd_module_stacks **ret);
/** NULL is allowed. */
void opd_module_stacks_close(struct opd_module_stacks *stacks);

/** For poll(): readable when the maps or the device want a pass. */
int opd_module_stacks_fd(const struct opd_module_stacks *stacks);

/** Follow the maps, or stop. They must be followed while samples are taken. */
OP_MUST_CHECK struct op_error *
opd_module_stacks_follow(struct opd_module_stacks *stacks, bool on);

/** Begin a pass over the rings, once its samples are settled. */
void opd_module_stacks_begin(struct opd_module_stacks *stacks);

/** @record, which may be NULL, comes after the next: begin to fetch its stack.
 */
void opd_module_stacks_expect(const struct oprofile_sample *record);

/**
 * Give @sample, which is otherwise complete, the stack of @record. Records come
 * in the order of time.
 */
void opd_module_stacks_trace(struct opd_module_stacks *stacks,
			     const struct oprofile_sample *record,
			     struct opd_sample *sample);

/** End the pass, which had the samples taken before @time_ns. */
void opd_module_stacks_end(struct opd_module_stacks *stacks, uint64_t time_ns);

#endif
