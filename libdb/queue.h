/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A session as the queue of what a fleet has yet to get. What is sent is a
 * whole segment, known by its last position, which unlike a time never goes
 * back. Two positions divide the segments:
 *
 *	up to pushed	the fleet has them; they merge among themselves
 *	up to sealed	it may have them; each stays by itself, so that a
 *			second attempt sends the same samples under the same key
 *	the rest	it has none of them; they merge among themselves
 */
#ifndef LIBDB_QUEUE_H
#define LIBDB_QUEUE_H

#include "libdb/commit.h"
#include "libdb/merge/grid.h"
#include "libdb/writer.h"

enum odb_queue_action {
	/* As ODB_QUEUE_SEAL, if the session had no origin when read. */
	ODB_QUEUE_BEGIN,
	/* Seal all that is stored, unless some is sealed and unsent. */
	ODB_QUEUE_SEAL,
	ODB_QUEUE_SETTLE,
};

struct odb_queue_change {
	enum odb_queue_action action;
	uint64_t origin;
	uint64_t pushed; /* the fleet has everything up to this position */
};

/**
 * Commit @change. The error's code is ESTALE if this is not its session. To
 * seal, the writer must have no step, and is as after odb_writer_cut().
 */
OP_MUST_CHECK struct op_error *odb_queue_commit(struct odb_writer *writer,
						struct odb_queue_change change);

/** That error. */
OP_MUST_CHECK struct op_error *odb_queue_replaced(void);

/** What asks a daemon for @change, to be freed; NULL without memory. */
char *odb_queue_request(struct odb_queue_change change);
/** Read the value of such a request. */
OP_MUST_CHECK struct op_error *
odb_queue_change_parse(const char *text, struct odb_queue_change *ret);

/** Whether @segment is sealed, and not known to be pushed. */
bool odb_queue_is_in_doubt(const struct odb_queue *queue,
			   const struct odb_segment *segment);

/** Whether the segments @a and @b may become one. */
bool odb_queue_allows_merge(const struct odb_queue *queue,
			    const struct odb_segment *a,
			    const struct odb_segment *b);

/** The end of the counts that are not known to be pushed; 0 if there is none.
 */
uint64_t odb_queue_unpushed_until(const struct odb_commit *commit);

/** It lives as long as @session. */
const struct odb_commit *odb_session_commit(const struct odb_session *session);

/** That of its queue, or else the one that it and each copy of it would get. */
uint64_t odb_session_origin(const struct odb_session *session);

/** Let scans visit only the segment with this @index. */
void odb_session_choose_segment(struct odb_session *session, size_t index);

/**
 * Place the spans that scans visit in minutes, as compaction would, but also
 * apart where recording began. Both are empty, and for the caller to release.
 */
OP_MUST_CHECK struct op_error *odb_session_minutes(struct odb_session *session,
						   struct odb_grid *grid,
						   struct odb_flushes *flushes);

#endif
