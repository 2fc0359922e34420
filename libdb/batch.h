/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The counts and frames that await a commit. */
#ifndef LIBDB_BATCH_H
#define LIBDB_BATCH_H

#include "libdb/counts.h"
#include "libdb/placement.h"
#include "libdb/registry.h"
#include "libdb/writer.h"

/** One group of counts, or one whole block of frames. */
struct odb_piece {
	unsigned int kind; /* enum odb_kind */
	struct odb_counts_head head;
	uint64_t event, tid;
	size_t start, size; /* in the batch's bytes */
	struct odb_output *output;
};

/** All zero is the empty one. */
struct odb_batch {
	struct odb_bytes bytes;
	OP_VEC(struct odb_piece) pieces;
	struct op_map trees; /* how far each application's has grown */
};

/** False without memory. */
OP_MUST_CHECK bool odb_batch_counts(struct odb_batch *batch,
				    const struct odb_counts *counts,
				    const struct op_tally *tally);

/** See odb_put_frames(). A new tree takes its number from @state. */
OP_MUST_CHECK struct op_error *
odb_batch_frames(struct odb_batch *batch, struct odb_state *state,
		 uint64_t application, uint32_t first,
		 const struct odb_frame *frames, size_t count);

/** Hand it all to the files, as blocks. False without memory. */
OP_MUST_CHECK bool odb_batch_place(struct odb_batch *batch,
				   const struct odb_registry *registry,
				   struct odb_placement *placement);

/** End a commit: empty the batch, and keep the trees' growth or undo it. */
void odb_batch_settle(struct odb_batch *batch, bool committed);

void odb_batch_release(struct odb_batch *batch);

#endif
