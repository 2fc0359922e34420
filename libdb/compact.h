/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Keeps a long session small. The writer's files are cut into segments, and a
 * step then merges some old segments into a coarser one, or drops the oldest.
 * No span is merged across a mark, and queue.h keeps some segments apart.
 *
 * After each flush, and now and then while nothing is recorded:
 *
 *	if (odb_cut_is_due(writer, &limits, now_ms))
 *		odb_writer_cut(), and forget threads' ids and stack trees
 *	until odb_step_plan() gives no step:
 *		odb_step_run()		slow; on any thread
 *		odb_step_commit()	one commit; on the writer's thread
 *		odb_step_end()		deletes files; on any thread
 *
 * A writer has one step at a time, and may commit and cut while that runs. The
 * step must have ended before the writer is closed or its session renamed.
 */
#ifndef LIBDB_COMPACT_H
#define LIBDB_COMPACT_H

#include "libdb/writer.h"

/** They may differ from call to call. */
struct odb_limits {
	/* For the session's own files, so less the images; 0 is no limit. */
	uint64_t max_bytes;
	uint64_t max_age_ms; /* 0 is no limit */
};

/** The disk space that the session's committed files take. */
uint64_t odb_writer_bytes(const struct odb_writer *writer);

/** Whether the live segment is long or large enough. It costs no I/O. */
bool odb_cut_is_due(const struct odb_writer *writer,
		    const struct odb_limits *limits, uint64_t now_ms);

/**
 * End the live segment, with no counts or frames awaiting a commit. Even after
 * an error, what was put before is void, as if the writer had been opened
 * again: put images and events again before using their ids, put threads with
 * an id of 0, and begin new trees. Intervals go on.
 */
OP_MUST_CHECK struct op_error *odb_writer_cut(struct odb_writer *writer);

struct odb_step;

/** The most urgent step, or NULL in *@ret if none is due. It costs no I/O. */
OP_MUST_CHECK struct op_error *odb_step_plan(struct odb_writer *writer,
					     const struct odb_limits *limits,
					     uint64_t now_ms,
					     struct odb_step **ret);

/**
 * Whether @step drops samples. Once it has ended, odb_store_sweep() can free
 * the copies that only those needed.
 */
bool odb_step_expires(const struct odb_step *step);

/**
 * Write the new files, in bounded memory, through the writer's struct op_dir.
 * After an error, such as a full disk, the session is as it was: end the step,
 * and plan again later.
 */
OP_MUST_CHECK struct op_error *odb_step_run(struct odb_step *step);

/** From any thread: let odb_step_run() fail soon, with ECANCELED. */
void odb_step_cancel(struct odb_step *step);

/**
 * Publish a step that has run, with no counts or frames awaiting a commit. What
 * expires moves in the ledger from stored to lost. After an error the session
 * is as it was.
 */
OP_MUST_CHECK struct op_error *odb_step_commit(struct odb_writer *writer,
					       struct odb_step *step);

/**
 * Delete the files that @step has replaced, or its own if it was not committed,
 * and release it. NULL is allowed.
 */
void odb_step_end(struct odb_step *step);
OP_DEFINE_AUTO(struct odb_step, odb_step_end)

/** Take all the steps that are due, on this thread. */
OP_MUST_CHECK struct op_error *odb_writer_tidy(struct odb_writer *writer,
					       const struct odb_limits *limits,
					       uint64_t now_ms);

#endif
