/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Which files belong together. A file's position is its serial, or if it is the
 * result of a merge, the highest position that it replaced. A segment is the
 * files up to its last position that no earlier segment has. The rest are the
 * live segment, whose index follows those of the commit's.
 */
#ifndef LIBDB_SEGMENTS_H
#define LIBDB_SEGMENTS_H

#include "libdb/commit.h"

/** A merge: the positions that it replaces, and the first of its serials. */
struct odb_range {
	uint64_t first, last, serial;
};

/** The directory of its files, to be freed; NULL without memory. */
char *odb_range_name(struct odb_range range, bool finished);

/**
 * Of @names, which were found without a commit, drop the drafts and all that a
 * merge has replaced, and put the rest in the order of their positions.
 */
void odb_names_keep_latest(struct op_strings *names);

size_t odb_segment_of(const struct odb_commit *commit,
		      const struct odb_file *file);

static inline bool odb_file_is_live(const struct odb_commit *commit,
				    const struct odb_file *file)
{
	return odb_segment_of(commit, file) == commit->segments.count;
}

/** Let the span of @file include another. */
void odb_file_widen(struct odb_file *file, uint64_t start_ms, uint64_t end_ms);

/** The space that @file takes on a usual file system. */
uint64_t odb_file_bytes(const struct odb_file *file);

/** The length and span of the live files, as if they were one. */
struct odb_file odb_live_extent(const struct odb_commit *commit);

/** End the live segment. False without memory. */
OP_MUST_CHECK bool odb_segments_cut(struct odb_commit *commit);

/** Tell the segments of a recovered commit by names. False without memory. */
OP_MUST_CHECK bool odb_segments_recover(struct odb_commit *commit);

#endif
