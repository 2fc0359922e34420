/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The inside of an open session. */
#ifndef LIBDB_READER_H
#define LIBDB_READER_H

#include "libdb/catalog.h"
#include "libdb/classic/classic.h"
#include "libdb/snapshot.h"

/* A flag of a session in a saved profile. */
#define ODB_SAVED_CLASSIC 1

/** Memory that several sessions point into. */
struct odb_lender {
	size_t users;
	void (*release)(struct odb_lender *lender);
};

/** The last user releases it. NULL is allowed. */
static inline void odb_lender_drop(struct odb_lender *lender)
{
	if (lender && !--lender->users)
		lender->release(lender);
}

struct odb_session {
	struct odb_lender *lender; /* or NULL */
	const struct op_warnings *warnings;
	struct odb_snapshot snapshot;
	struct odb_catalog catalog;
	struct odb_classic classic;
	struct odb_span window;
	struct odb_span reach; /* of the flat samples that @window takes */
	size_t only_segment; /* the index plus 1 of the one to scan, or 0 */
	bool only_classic;
};

/** Stacks and generated code have finer spans, and go where the rest does. */
static inline bool odb_group_follows(const struct odb_group *group)
{
	return group->kind == ODB_STACKS ||
	       group->image->kind == ODB_IMAGE_ANONYMOUS;
}

/** Raise the ids in @state to the highest that any file of @folder uses. */
OP_MUST_CHECK struct op_error *
odb_session_find_ids(const struct odb_folder *folder, struct odb_state *state);

/** Read the tables of the snapshot of @session, and check all its counts. */
OP_MUST_CHECK struct op_error *
odb_session_load_all(struct odb_session *session);

/** Read the tables of the snapshot of @session. */
OP_MUST_CHECK struct op_error *odb_session_load(struct odb_session *session);

/** Cut the intervals of @session to the time that has not expired. */
void odb_session_cut_expired(struct odb_session *session);

#endif
