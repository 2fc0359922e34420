/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The inside of an open session. */
#ifndef LIBDB_READER_H
#define LIBDB_READER_H

#include "libdb/catalog.h"
#include "libdb/classic/classic.h"
#include "libdb/snapshot.h"

struct odb_session {
	const struct op_warnings *warnings;
	struct odb_snapshot snapshot;
	struct odb_catalog catalog;
	struct odb_classic classic;
	bool only_classic;
};

/** Raise the ids in @state to the highest that any file of @folder uses. */
OP_MUST_CHECK struct op_error *
odb_session_find_ids(const struct odb_folder *folder, struct odb_state *state);

#endif
