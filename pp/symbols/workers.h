/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Runs jobs side by side in other processes: libbfd is not thread-safe, and a
 * crash on one file must not end the report. Where jobs are many, a worker does
 * several in turn. If it dies, each that is left gets a worker of its own.
 */
#ifndef PP_SYMBOLS_WORKERS_H
#define PP_SYMBOLS_WORKERS_H

#include "libutil/error.h"

struct pp_jobs {
	size_t count;
	/** In the worker, a copy of this process: do @job and answer to @out.
	 */
	void (*work)(void *context, size_t job, FILE *out);
	/**
	 * In this process, in no order: take over the @size bytes of @answer.
	 * @fatal_signal is what killed the worker, or 0.
	 */
	void (*done)(void *context, size_t job, char *answer, size_t size,
		     int fatal_signal);
	void *context;
	/* What one worker may use, if not 0: else 120, and half the memory. */
	unsigned int cpu_seconds;
	size_t memory_bytes;
};

/** Run them all. No worker outlives the call, even if it fails. */
OP_MUST_CHECK struct op_error *pp_jobs_run(const struct pp_jobs *jobs);

#endif
