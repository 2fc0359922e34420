/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The files of one commit, mapped into memory. */
#ifndef LIBDB_SNAPSHOT_H
#define LIBDB_SNAPSHOT_H

#include "libdb/commit.h"

struct odb_mapped {
	const struct odb_file *file;
	struct odb_cursor bytes; /* no more than the commit covers */
	int failure; /* -errno if it could not be read */
	bool warned;
};

struct odb_snapshot {
	char *path; /* of the session, with a final slash */
	struct odb_commit commit;
	OP_VEC(struct odb_mapped) files;
	bool borrowed; /* their bytes are another's to release */
};

/** Fill in the empty @snapshot, which must be released even after an error. */
OP_MUST_CHECK struct op_error *
odb_snapshot_take(const struct odb_folder *folder,
		  struct odb_snapshot *snapshot);

/** The same for the session at @path, which a writer may be changing. */
OP_MUST_CHECK struct op_error *odb_snapshot_open(const char *path,
						 struct odb_snapshot *snapshot);

/** Map the files of a commit that the caller has filled in. */
OP_MUST_CHECK struct op_error *odb_snapshot_map(const struct odb_folder *folder,
						struct odb_snapshot *snapshot);

/** Whether the file has all the bytes that the commit gives it. */
bool odb_mapped_whole(const struct odb_mapped *mapped);

/** Warn that the file is missing, short or damaged, unless that is done. */
void odb_snapshot_warn(const struct odb_snapshot *snapshot,
		       struct odb_mapped *mapped,
		       const struct op_warnings *warnings);

/** Let @part of a file leave this process's memory. It can still be read. */
void odb_snapshot_evict(const struct odb_snapshot *snapshot,
			struct odb_cursor part);

void odb_snapshot_release(struct odb_snapshot *snapshot);

#endif
