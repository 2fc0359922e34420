/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which file takes what the writer has to add. */
#ifndef LIBDB_PLACEMENT_H
#define LIBDB_PLACEMENT_H

#include "libdb/commit.h"
#include "libutil/map.h"

/* Past these, further images share a file, and further threads their image's.
 */
#define ODB_IMAGE_DIRECTORIES_MAX 1024
#define ODB_THREAD_FILES_MAX 1024

/** A file that can be added to. */
struct odb_output {
	struct odb_file *file; /* the commit's; of length 0 until it is made */
	struct odb_file committed; /* what @file was before this commit */
	struct odb_bytes waiting; /* blocks for this commit */
	struct op_map repeated; /* the version of each record that it repeats */
	size_t turn; /* its place among the touched, from 1; or 0 */
	int fd;
	bool changed; /* on disk, by this commit */
};

struct odb_placement {
	struct odb_commit *commit;
	struct op_map outputs; /* by role, image and tid */
	struct op_map directories; /* the images that have one */
	size_t thread_files;
	OP_VEC(struct odb_output *) touched; /* by this commit */
};

/** Go on with the files that the commit has. False without memory. */
OP_MUST_CHECK bool odb_placement_load(struct odb_placement *placement);

/**
 * The output for @role, @image (or NULL) and @tid (or 0), which now counts as
 * touched. NULL without memory.
 */
struct odb_output *odb_place(struct odb_placement *placement,
			     enum odb_role role, const struct odb_image *image,
			     uint64_t tid);

/** End a commit: keep what it did to the touched files' records, or undo it. */
void odb_placement_settle(struct odb_placement *placement, bool committed);

/** Whatever is placed after this gets new files. */
void odb_placement_release(struct odb_placement *placement);

#endif
