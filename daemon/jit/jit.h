/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Generated code. Each program that is sampled in anonymous memory gets an
 * image, and from then until it ends, what it writes to a perf map or a jitdump
 * is kept as that image's symbols. That is done between drains.
 */
#ifndef DAEMON_JIT_JIT_H
#define DAEMON_JIT_JIT_H

#include "daemon/collect/collector.h"

/** The arguments outlive the result, which is NULL without memory. */
struct opd_jit *opd_jit_new(struct opd_images *images,
			    struct opd_opener *opener,
			    const struct op_warnings *log);
void opd_jit_free(struct opd_jit *jit);

/** @process is sampled in @program, which began at or after @since_ns. */
void opd_jit_see(struct opd_jit *jit, struct opd_process *process,
		 uint64_t program, uint64_t since_ns);

/**
 * Give @sample, which has its thread, time and application, its place at
 * @address in the anonymous memory of @program (see struct opd_process).
 */
void opd_jit_place(struct opd_jit *jit, struct opd_sample *sample,
		   uint64_t program, uint64_t address);

/** A runtime may be about to run, and must be met alive: hurry for a while. */
void opd_jit_alert(struct opd_jit *jit);

/**
 * When, on CLOCK_MONOTONIC, to drain and then call opd_jit_poll() next;
 * UINT64_MAX for never. While @sampling, the caller also polls at each flush.
 */
uint64_t opd_jit_due_ns(const struct opd_jit *jit, bool sampling);

/** Keep the names that are new. Before a commit, be @thorough. */
void opd_jit_poll(struct opd_jit *jit, bool thorough);

#endif
