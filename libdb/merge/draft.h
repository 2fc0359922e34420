/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The files that a merge writes, one for each role. They share a directory,
 * which is renamed when they are whole, so that recovery finds all or none.
 */
#ifndef LIBDB_MERGE_DRAFT_H
#define LIBDB_MERGE_DRAFT_H

#include "libdb/segments.h"

#define ODB_DRAFT_FILES (ODB_ROLE_STACKS - ODB_ROLE_TABLES + 1)

struct odb_draft {
	struct odb_folder folder;
	char *directory, *final_directory;
	/* With their final names. One of length 0 was not needed. */
	struct odb_file files[ODB_DRAFT_FILES];
	int fds[ODB_DRAFT_FILES];
	bool durable, begun, finished;
};

/** Name the files. False without memory; @draft is released in any case. */
OP_MUST_CHECK bool odb_draft_init(struct odb_draft *draft,
				  struct odb_folder folder,
				  struct odb_range range, bool durable);

static inline struct odb_file *odb_draft_file(struct odb_draft *draft,
					      enum odb_role role)
{
	return &draft->files[role - ODB_ROLE_TABLES];
}

/** Append @blocks to the file of @role, and empty them. */
OP_MUST_CHECK struct op_error *odb_draft_write(struct odb_draft *draft,
					       enum odb_role role,
					       struct odb_bytes *blocks);

/** Give the files their final names. */
OP_MUST_CHECK struct op_error *odb_draft_finish(struct odb_draft *draft);

/** Remove whatever was written. */
void odb_draft_discard(struct odb_draft *draft);

void odb_draft_release(struct odb_draft *draft);

#endif
