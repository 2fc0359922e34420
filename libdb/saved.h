/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A saved profile: sessions and the names of their code, as one file. Whatever
 * has named stacks can make one, from odb_writer_open_memory() and names.h, and
 * read it back as ordinary sessions. Its users link zlib.
 */
#ifndef LIBDB_SAVED_H
#define LIBDB_SAVED_H

#include "libdb/names.h"
#include "libdb/session.h"
#include "libdb/writer.h"

/** A profile in the making. All zero is the empty one. */
struct odb_draft {
	struct odb_bytes blocks;
};

/** Add the session that @writer has made in memory, and committed once. */
void odb_draft_session(struct odb_draft *draft, const char *name, bool classic,
		       const struct odb_writer *writer);

/** Add the @names of the images whose names_id is @id, which is not 0. */
void odb_draft_names(struct odb_draft *draft, uint64_t id,
		     const struct odb_names *names);

/** Put the bytes of the profile's file in the empty @file. */
OP_MUST_CHECK struct op_error *odb_draft_pack(const struct odb_draft *draft,
					      struct odb_bytes *file);

void odb_draft_release(struct odb_draft *draft);
OP_DEFINE_AUTO_VALUE(struct odb_draft, odb_draft_release)

struct odb_saved_sink {
	/** Owns @session. @name lives only during the call. */
	struct op_error *(*take)(void *context, const char *name,
				 struct odb_session *session);
	void *context;
	const struct op_warnings *warnings; /* as for odb_session_open() */
};

/**
 * Pass each session of the profile @file, which messages call @path, to @sink.
 * They do not need @file afterwards, and each of their images has names. Any
 * damage is an error.
 */
OP_MUST_CHECK struct op_error *
odb_saved_unpack(struct odb_cursor file, const char *path,
		 const struct odb_saved_sink *sink);

/** The same for @draft, which this empties. */
OP_MUST_CHECK struct op_error *
odb_draft_open(struct odb_draft *draft, const char *path,
	       const struct odb_saved_sink *sink);

/** The same for the file at @path. */
OP_MUST_CHECK struct op_error *
odb_saved_read(const char *path, const struct odb_saved_sink *sink);

#endif
