/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "libdb/batch.h"

#include <inttypes.h>
#include <string.h>

#include "libdb/fields.h"
#include "libdb/segments.h"
#include "libop/settings.h"

struct growth {
	struct {
		uint64_t tree, nodes;
	} now, committed;
};

/* Record that the bytes from @piece.start on are @piece, or drop them. */
static bool add_piece(struct odb_batch *batch, struct odb_piece piece)
{
	piece.size = batch->bytes.count - piece.start;
	if (!batch->bytes.failed && !op_vec_push(&batch->pieces, piece))
		batch->bytes.failed = true;
	return odb_bytes_settle(&batch->bytes, piece.start);
}

static struct odb_counts_head head_of(const struct odb_batch *batch,
				      const struct odb_counts *counts)
{
	struct odb_counts_head head = {
		.start_ms = counts->start_ms,
		/* The clock may have been set back. */
		.end_ms = OP_MAX(counts->start_ms, counts->end_ms),
		.separate = counts->separate,
		.image = counts->image,
		.callee = counts->kind == ODB_ARCS ? counts->callee : 0,
	};

	if (counts->kind == ODB_STACKS) {
		const struct growth *growth =
			op_map_get(&batch->trees, &counts->application,
				   sizeof(counts->application));

		head.image = counts->application;
		head.callee = growth ? growth->now.tree : 0;
	}
	return head;
}

bool odb_batch_counts(struct odb_batch *batch, const struct odb_counts *counts,
		      const struct op_tally *tally)
{
	const struct odb_thread *thread = counts->thread;
	const struct odb_group_head group = { counts->event,
					      counts->application,
					      thread ? thread->id : 0,
					      counts->cpu };
	struct odb_piece piece = { .kind = odb_kind_of_counts(counts->kind),
				   .head = head_of(batch, counts),
				   .event = counts->event,
				   .start = batch->bytes.count };

	if (!tally->count)
		return true;
	if (thread && counts->separate & OP_SEPARATE_THREAD &&
	    counts->kind != ODB_STACKS)
		piece.tid = thread->tid;
	odb_group_add(&batch->bytes, &group, tally);
	return add_piece(batch, piece);
}

struct op_error *odb_batch_frames(struct odb_batch *batch,
				  struct odb_state *state, uint64_t application,
				  uint32_t first,
				  const struct odb_frame *frames, size_t count)
{
	struct growth *growth = op_map_ensure(&batch->trees, &application,
					      sizeof(application),
					      sizeof(*growth));
	if (!growth)
		return op_error_nomem();
	if (first != 1 && first != growth->now.nodes + 1)
		return op_error_new(0, NULL,
				    "node %" PRIu32
				    " cannot follow node %" PRIu64
				    " of a stack tree",
				    first, growth->now.nodes);

	uint64_t tree = first == 1 ? state->next_serial++ : growth->now.tree;
	const struct odb_piece piece = { .kind = ODB_KIND_FRAMES,
					 .head.image = application,
					 .start = batch->bytes.count };
	if (count) {
		odb_frames_add_block(&batch->bytes, tree, first, frames, count);
		if (!add_piece(batch, piece))
			return op_error_nomem();
	}
	growth->now.tree = tree;
	growth->now.nodes = first - 1 + count;
	return NULL;
}

/* Let @output have its own copy of a record, in case the tables are lost. */
static void repeat(struct odb_output *output,
		   const struct odb_registry *registry, enum odb_kind kind,
		   uint64_t id)
{
	const struct odb_known *known = odb_registry_find(registry, kind, id);
	if (!known)
		return;

	const uint64_t key[] = { kind, id };
	uint64_t *version = op_map_ensure(&output->repeated, key, sizeof(key),
					  sizeof(*version));
	if (!version) {
		output->waiting.failed = true;
	} else if (*version != known->version) {
		*version = known->version;
		odb_record_add_block(&output->waiting, kind, known->record);
	}
}

static bool place_piece(struct odb_piece *piece,
			const struct odb_registry *registry,
			struct odb_placement *placement)
{
	const struct odb_known *image =
		odb_registry_find(registry, ODB_KIND_IMAGES, piece->head.image);
	bool stacks = piece->kind == ODB_KIND_STACKS ||
		      piece->kind == ODB_KIND_FRAMES;

	piece->output = odb_place(placement,
				  stacks ? ODB_ROLE_STACKS : ODB_ROLE_SAMPLES,
				  image ? image->record : NULL, piece->tid);
	if (!piece->output)
		return false;
	repeat(piece->output, registry, ODB_KIND_IMAGES, piece->head.image);
	repeat(piece->output, registry, ODB_KIND_EVENTS, piece->event);
	return true;
}

/* 0 if the two share a block. Frames come before the stacks that use them. */
static int compare_blocks(const struct odb_piece *a, const struct odb_piece *b)
{
	if (a->output != b->output)
		return OP_COMPARE(a->output->turn, b->output->turn);
	if (a->kind != b->kind)
		return OP_COMPARE(b->kind, a->kind);
	if (a->kind == ODB_KIND_FRAMES)
		return OP_COMPARE(a->start, b->start);
	if (a->head.start_ms != b->head.start_ms)
		return OP_COMPARE(a->head.start_ms, b->head.start_ms);
	return memcmp(&a->head, &b->head, sizeof(a->head));
}

static int compare_pieces(const void *left, const void *right)
{
	const struct odb_piece *a = left, *b = right;
	int order = compare_blocks(a, b);

	return order ? order : OP_COMPARE(a->start, b->start);
}

/* Make the block that begins with @first, and return the piece after it. */
static const struct odb_piece *add_block(const struct odb_batch *batch,
					 const struct odb_piece *first)
{
	const struct odb_piece *end = batch->pieces.at + batch->pieces.count;
	const struct odb_piece *piece = first;
	struct odb_bytes *out = &first->output->waiting;

	if (first->kind == ODB_KIND_FRAMES) {
		odb_bytes_add(out, batch->bytes.at + first->start, first->size);
		return first + 1;
	}

	size_t begun = odb_block_begin(out);
	odb_counts_head_add(out, &first->head);
	for (; piece < end && compare_blocks(first, piece) == 0; piece++)
		odb_bytes_add(out, batch->bytes.at + piece->start, piece->size);
	odb_block_end(out, begun, first->kind);
	odb_file_widen(first->output->file, first->head.start_ms,
		       first->head.end_ms);
	return piece;
}

bool odb_batch_place(struct odb_batch *batch,
		     const struct odb_registry *registry,
		     struct odb_placement *placement)
{
	op_vec_for_each(piece, &batch->pieces)
		if (!place_piece(piece, registry, placement))
			return false;
	op_vec_sort(&batch->pieces, compare_pieces);
	for (const struct odb_piece *piece = batch->pieces.at;
	     piece && piece < batch->pieces.at + batch->pieces.count;)
		piece = add_block(batch, piece);
	return true;
}

void odb_batch_settle(struct odb_batch *batch, bool committed)
{
	odb_bytes_release(&batch->bytes);
	op_vec_release(&batch->pieces);
	op_map_for_each(entry, &batch->trees) {
		struct growth *growth = entry->value;

		if (committed)
			growth->committed = growth->now;
		else
			growth->now = growth->committed;
	}
}

void odb_batch_release(struct odb_batch *batch)
{
	odb_batch_settle(batch, false);
	op_map_release(&batch->trees, free);
}
