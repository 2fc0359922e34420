/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The files that a merge writes, one for each role. They share a directory,
 * which is renamed when they are whole, so that recovery finds all or none.
 */
#ifndef LIBDB_MERGE_DRAFT_H
#define LIBDB_MERGE_DRAFT_H

#include "libdb/segments.h"

#define ODB_DRAFT_FILES (ODB_ROLE_STACKS - ODB_ROLE_TABLES + 1)

struct odb_drafts {
	struct odb_folder folder;
	char *directory, *final_directory;
	/* With their final names. One of length 0 was not needed. */
	struct odb_file files[ODB_DRAFT_FILES];
	int fds[ODB_DRAFT_FILES];
	bool durable, begun, finished;
};

/** Name the files. False without memory; @draft is released in any case. */
OP_MUST_CHECK bool odb_drafts_init(struct odb_drafts *draft,
				   struct odb_folder folder,
				   struct odb_range range, bool durable);

static inline struct odb_file *odb_drafts_file(struct odb_drafts *draft,
					       enum odb_role role)
{
	return &draft->files[role - ODB_ROLE_TABLES];
}

/** Append @blocks to the file of @role, and empty them. */
OP_MUST_CHECK struct op_error *odb_drafts_write(struct odb_drafts *draft,
						enum odb_role role,
						struct odb_bytes *blocks);

/** Give the files their final names. */
OP_MUST_CHECK struct op_error *odb_drafts_finish(struct odb_drafts *draft);

/** Remove whatever was written. */
void odb_drafts_discard(struct odb_drafts *draft);

void odb_drafts_release(struct odb_drafts *draft);

#endif
