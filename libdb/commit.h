/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The commit file, which says what a session consists of. */
#ifndef LIBDB_COMMIT_H
#define LIBDB_COMMIT_H

#include "libdb/folder.h"

enum odb_commit_health {
	ODB_COMMIT_SOUND,
	/* It is missing or damaged, and the files are those that were found. */
	ODB_COMMIT_RECOVERED,
	ODB_COMMIT_NONE, /* neither it nor any other file: no session */
};

/* The length of a file that was found: all of it. */
#define ODB_WHOLE_FILE UINT64_MAX

/** It owns its records. */
struct odb_commit {
	enum odb_commit_health health;
	uint64_t hash; /* of the bytes that it was read from */
	struct odb_ledger ledger;
	struct odb_interval *interval; /* the latest; may be NULL */
	OP_VEC(struct odb_file *) files;
	OP_VEC(struct odb_segment) segments; /* oldest first */
	struct odb_state state;
};

/** Fill in the empty @commit, which must be released even after an error. */
OP_MUST_CHECK struct op_error *odb_commit_read(const struct odb_folder *folder,
					       struct odb_commit *commit);

/** Add a copy of @file to the list. False without memory. */
OP_MUST_CHECK bool odb_commit_add_file(struct odb_commit *commit,
				       const struct odb_file *file);

/** Whether the commit file is no longer what @commit was read from. */
bool odb_commit_outdated(const struct odb_folder *folder,
			 const struct odb_commit *commit);

/** Replace the commit file at once, or leave it as it is. */
OP_MUST_CHECK struct op_error *odb_commit_write(const struct odb_folder *folder,
						const struct odb_commit *commit,
						bool durable);

void odb_commit_release(struct odb_commit *commit);
OP_DEFINE_AUTO_VALUE(struct odb_commit, odb_commit_release)

#endif
