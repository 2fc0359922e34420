/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "libdb/counts.h"

/* A frame begins with its kind, shifted past these flags. */
enum {
	FRAME_HAS_PARENT = 1,
	FRAME_HAS_IMAGE = 2,
	FRAME_KIND_SHIFT = 2
};

void odb_counts_head_add(struct odb_bytes *out,
			 const struct odb_counts_head *head)
{
	odb_bytes_varint(out, head->start_ms);
	odb_bytes_varint(out, head->end_ms - head->start_ms);
	odb_bytes_varint(out, head->separate);
	odb_bytes_varint(out, head->image);
	odb_bytes_varint(out, head->callee);
}

struct odb_counts_head odb_counts_head_take(struct odb_cursor *in)
{
	struct odb_counts_head head;

	head.start_ms = odb_take_varint(in);
	head.end_ms = op_add_saturating(head.start_ms, odb_take_varint(in));
	head.separate = odb_take_varint(in);
	head.image = odb_take_varint(in);
	head.callee = odb_take_varint(in);
	return head;
}

static void add_group_head(struct odb_bytes *out,
			   const struct odb_group_head *head)
{
	odb_bytes_varint(out, head->event);
	odb_bytes_varint(out, head->application);
	odb_bytes_varint(out, head->thread);
	odb_bytes_varint(out, head->cpu == ODB_ALL_CPUS ? 0 : head->cpu + 1);
}

void odb_group_add(struct odb_bytes *out, const struct odb_group_head *head,
		   const struct op_tally *tally)
{
	OP_AUTO(odb_bytes_release) struct odb_bytes entries = { 0 };
	OP_AUTO(free) struct op_count *counts = op_tally_sorted(tally);

	if (counts)
		odb_entries_add(&entries, counts, tally->count);
	else
		out->failed = true;
	add_group_head(out, head);
	odb_bytes_nest(out, &entries);
}

void odb_group_add_coded(struct odb_bytes *out,
			 const struct odb_group_head *head,
			 const struct odb_entries *entries)
{
	add_group_head(out, head);
	odb_bytes_sized(out, entries->bytes, entries->size);
}

bool odb_group_take(struct odb_cursor *in, struct odb_group_head *head,
		    struct odb_entries *entries)
{
	if (!odb_cursor_left(in))
		return false;
	head->event = odb_take_varint(in);
	head->application = odb_take_varint(in);
	head->thread = odb_take_varint(in);

	uint64_t cpu = odb_take_varint(in);
	if (cpu > UINT32_MAX)
		odb_cursor_fail(in);
	head->cpu = cpu ? (uint32_t)(cpu - 1) : ODB_ALL_CPUS;
	*entries = odb_entries_of(odb_take_sized(in));
	return !in->bad;
}

/* New nodes come in chains, each called by the last and mostly in its image. */
static void add_frame(struct odb_bytes *out, const struct odb_frame *frame,
		      uint64_t node, uint64_t last_image)
{
	uint64_t head = (uint64_t)frame->kind << FRAME_KIND_SHIFT |
			(frame->parent != node - 1 ? FRAME_HAS_PARENT : 0) |
			(frame->image != last_image ? FRAME_HAS_IMAGE : 0);

	odb_bytes_varint(out, head);
	if (head & FRAME_HAS_PARENT)
		odb_bytes_varint(out, frame->parent);
	if (head & FRAME_HAS_IMAGE)
		odb_bytes_varint(out, frame->image);
	odb_bytes_varint(out, frame->offset);
}

void odb_frames_add_block(struct odb_bytes *out, uint64_t tree, uint32_t first,
			  const struct odb_frame *frames, size_t count)
{
	size_t begun = odb_block_begin(out);

	odb_bytes_varint(out, tree);
	odb_bytes_varint(out, first);
	for (size_t i = 0; i < count; i++)
		add_frame(out, &frames[i], first + i,
			  i ? frames[i - 1].image : 0);
	odb_block_end(out, begun, ODB_KIND_FRAMES);
}

static struct odb_frame take_frame(struct odb_cursor *in, uint64_t node,
				   uint64_t *image)
{
	uint64_t head = odb_take_varint(in);
	uint64_t parent = head & FRAME_HAS_PARENT ? odb_take_varint(in) :
						    node - 1;
	if (head & FRAME_HAS_IMAGE)
		*image = odb_take_varint(in);

	uint64_t offset = odb_take_varint(in), kind = head >> FRAME_KIND_SHIFT;
	if (parent >= node || node > UINT32_MAX)
		odb_cursor_fail(in);
	/* A later release's kind keeps its place, but must not get a name. */
	if (kind > ODB_FRAME_INTERPRETED)
		return (struct odb_frame){ .parent = parent };
	return (struct odb_frame){ parent, kind, *image, offset };
}

bool odb_frames_take(struct odb_cursor *in, struct odb_tree *tree)
{
	uint64_t image = 0;

	if (odb_take_varint(in) != tree->count + 1)
		odb_cursor_fail(in);
	while (odb_cursor_left(in)) {
		struct odb_frame frame =
			take_frame(in, tree->count + 1, &image);

		if (!in->bad && !op_vec_push(tree, frame))
			return false;
	}
	return true;
}
