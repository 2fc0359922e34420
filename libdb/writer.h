/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Adds to a session. Nothing can be seen, and nothing survives a crash, before
 * odb_writer_commit(). The caller holds the session directory's lock.
 */
#ifndef LIBDB_WRITER_H
#define LIBDB_WRITER_H

#include "libdb/records.h"
#include "libutil/dir.h"
#include "libutil/tally.h"

struct odb_bytes;
struct odb_writer;

enum odb_writer_flags {
	ODB_DURABLE = 1, /* a commit survives a power cut */
};

/**
 * Open the session samples/@name of the session directory @dir, which must
 * outlive the writer. A session that exists goes on from its last commit; a
 * new one is created. Files get the modes that the umask leaves.
 */
OP_MUST_CHECK struct op_error *odb_writer_open(struct op_dir *dir,
					       const char *name,
					       unsigned int flags,
					       struct odb_writer **ret);

/** Begin a session that takes one commit, and stays in memory; see saved.h. */
OP_MUST_CHECK struct op_error *odb_writer_open_memory(struct odb_writer **ret);

/** The files of such a session once it is committed, each as sized bytes. */
const struct odb_bytes *odb_writer_files(const struct odb_writer *writer);

/** Drop what is not committed, and release @writer. NULL is allowed. */
void odb_writer_close(struct odb_writer *writer);
OP_DEFINE_AUTO(struct odb_writer, odb_writer_close)

/*
 * Each of these copies a record and sets its id, which holds until the writer
 * is closed or cut (compact.h), whether or not commits fail. They fail only for
 * lack of memory.
 *
 * An image or event that the session already has gets the id that it had, so
 * calling again is cheap; a new copy, symbols or problem replaces the old. A
 * thread or interval is new if its id is 0, and otherwise replaces its earlier
 * record. The latest interval may be replaced before every commit at no cost.
 */
OP_MUST_CHECK struct op_error *odb_put_image(struct odb_writer *writer,
					     struct odb_image *image);
OP_MUST_CHECK struct op_error *odb_put_event(struct odb_writer *writer,
					     struct odb_event *event);
OP_MUST_CHECK struct op_error *odb_put_thread(struct odb_writer *writer,
					      struct odb_thread *thread);
OP_MUST_CHECK struct op_error *odb_put_interval(struct odb_writer *writer,
						struct odb_interval *interval);
OP_MUST_CHECK struct op_error *odb_put_label(struct odb_writer *writer,
					     const struct odb_label *label);
OP_MUST_CHECK struct op_error *odb_put_mark(struct odb_writer *writer,
					    const struct odb_mark *mark);

/** What a group of counts belongs to, by id. */
struct odb_counts {
	enum odb_counts_kind kind;
	uint64_t start_ms, end_ms;
	unsigned int separate; /* enum op_separate, as set while recording */
	uint64_t image; /* for stacks, 0; for arcs, the caller's */
	uint64_t callee; /* for arcs only */
	uint64_t event, application;
	const struct odb_thread *thread; /* NULL: all of them */
	uint32_t cpu; /* or ODB_ALL_CPUS */
};

/**
 * Add the counts of @tally to the next commit. Groups of one file and span
 * share a block, in whatever order they come. Fails only for lack of memory.
 */
OP_MUST_CHECK struct op_error *odb_put_counts(struct odb_writer *writer,
					      const struct odb_counts *counts,
					      const struct op_tally *tally);

/**
 * Extend the stack tree of @application by @count frames, the first of which is
 * node @first. A @first of 1 begins a new tree for the stacks that follow.
 */
OP_MUST_CHECK struct op_error *
odb_put_frames(struct odb_writer *writer, uint64_t application, uint32_t first,
	       const struct odb_frame *frames, size_t count);

/**
 * Write all that was put, add @change to the ledger, and publish both at once.
 * On failure the session is as the last commit left it: the counts and frames
 * put since are dropped, while the other records wait for the next commit.
 */
OP_MUST_CHECK struct op_error *
odb_writer_commit(struct odb_writer *writer, const struct odb_ledger *change);

/** The ledger of the last commit. */
const struct odb_ledger *odb_writer_ledger(const struct odb_writer *writer);

#endif
