/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The layout of the blocks that hold counts, and of those that hold frames. */
#ifndef LIBDB_COUNTS_H
#define LIBDB_COUNTS_H

#include "libdb/block.h"
#include "libdb/entries.h"
#include "libdb/records.h"
#include "libutil/vec.h"

/** What the groups of one block share. */
struct odb_counts_head {
	uint64_t start_ms, end_ms;
	uint64_t separate;
	uint64_t image; /* for stacks, the application */
	uint64_t callee; /* for stacks, the number of the tree */
};

struct odb_group_head {
	uint64_t event, application, thread;
	uint32_t cpu;
};

static inline unsigned int odb_kind_of_counts(enum odb_counts_kind kind)
{
	return ODB_KIND_SAMPLES + kind;
}

static inline bool odb_block_holds_counts(struct odb_block block)
{
	return block.kind >= ODB_KIND_SAMPLES && block.kind <= ODB_KIND_ARCS;
}

void odb_counts_head_add(struct odb_bytes *out,
			 const struct odb_counts_head *head);
struct odb_counts_head odb_counts_head_take(struct odb_cursor *in);

void odb_group_add(struct odb_bytes *out, const struct odb_group_head *head,
		   const struct op_tally *tally);

/** The same with @entries of which none has been taken. */
void odb_group_add_coded(struct odb_bytes *out,
			 const struct odb_group_head *head,
			 const struct odb_entries *entries);

/** Take the next group of a block. False at the end, or if @in is bad. */
bool odb_group_take(struct odb_cursor *in, struct odb_group_head *head,
		    struct odb_entries *entries);

/** A prefix tree of stacks: node N is at[N - 1]. */
struct odb_tree {
	struct odb_frame *at;
	size_t count, room;
};

/** Add a block with @count nodes of tree number @tree, from node @first. */
void odb_frames_add_block(struct odb_bytes *out, uint64_t tree, uint32_t first,
			  const struct odb_frame *frames, size_t count);

/**
 * Extend @tree by the rest of a block, whose tree number has been taken. @in is
 * bad if the nodes do not follow on. False without memory.
 */
OP_MUST_CHECK bool odb_frames_take(struct odb_cursor *in,
				   struct odb_tree *tree);

#endif
