/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "daemon/tree.h"

#define KIND_BITS 3
/* So many nodes go in one block, which bounds what storing them takes. */
#define BLOCK_NODES 8192

struct opd_node {
	uint64_t offset;
	uint32_t parent;
	uint32_t what; /* the image's number, or 0, and then the frame's kind */
};

/* The slot of @node, or the free one where it belongs. */
static uint32_t *find(const struct opd_tree *tree, const struct opd_node *node)
{
	const uint64_t odd = 0x9e3779b97f4a7c15ULL;
	uint64_t mix = (node->offset + ((uint64_t)node->what << 40)) * odd;

	for (size_t i = ((mix ^ mix >> 32) + node->parent) * odd >> 32;; i++) {
		uint32_t *slot = &tree->slots[i & (tree->slot_count - 1)];
		if (!*slot)
			return slot;

		const struct opd_node *known = &tree->nodes.at[*slot - 1];
		if (known->parent == node->parent &&
		    known->offset == node->offset && known->what == node->what)
			return slot;
	}
}

static bool make_room(struct opd_tree *tree, size_t more)
{
	size_t need = tree->nodes.count + more;
	if (!op_vec_reserve(&tree->nodes, need))
		return false;
	if (2 * need <= tree->slot_count)
		return true;

	size_t slot_count = OP_MAX(tree->slot_count, 64);
	while (slot_count < 2 * need)
		slot_count *= 2;

	uint32_t *slots = calloc(slot_count, sizeof(*slots));
	if (!slots)
		return false;
	free(tree->slots);
	tree->slots = slots;
	tree->slot_count = slot_count;
	for (size_t i = 0; i < tree->nodes.count; i++)
		*find(tree, &tree->nodes.at[i]) = i + 1;
	return true;
}

static uint32_t intern(struct opd_tree *tree, struct opd_node node)
{
	uint32_t *slot = find(tree, &node);

	if (!*slot) {
		tree->nodes.at[tree->nodes.count++] = node;
		*slot = tree->nodes.count;
	}
	return *slot;
}

/* 0 without memory. */
static uint32_t number_of(struct opd_tree *tree, struct opd_image *image)
{
	uint32_t number = op_tally_get(&tree->numbers, (uintptr_t)image);
	if (number)
		return number;

	number = tree->images.count + 1;
	if (!op_vec_reserve(&tree->images, number) ||
	    !op_tally_add(&tree->numbers, (uintptr_t)image, number))
		return 0;
	tree->images.at[tree->images.count++] = opd_image_hold(image);
	return number;
}

uint32_t opd_tree_add(struct opd_tree *tree, const struct opd_frame *frames,
		      size_t count, enum opd_cut cut)
{
	const struct opd_image *image = NULL;
	uint32_t node = 0, number = 0;

	if (!make_room(tree, count + 1))
		return 0;
	if (cut)
		node = intern(tree, (struct opd_node){ cut, 0, ODB_FRAME_CUT });
	while (count--) {
		const struct opd_frame *frame = &frames[count];

		if (frame->image != image)
			number = number_of(tree, frame->image);
		if (!number)
			return 0;
		image = frame->image;

		const struct opd_node next = {
			opd_storable_offset(frame->image, frame->offset), node,
			number << KIND_BITS | frame->kind
		};
		node = intern(tree, next);
	}
	return node;
}

static struct odb_frame frame_of(const struct opd_tree *tree,
				 const struct opd_node *node)
{
	uint32_t number = node->what >> KIND_BITS;

	return (struct odb_frame){
		.parent = node->parent,
		.kind = node->what & ((1 << KIND_BITS) - 1),
		.image = number ? tree->images.at[number - 1]->record.id : 0,
		.offset = node->offset,
	};
}

struct op_error *opd_tree_store(struct opd_tree *tree,
				struct odb_writer *writer, uint64_t application)
{
	OP_AUTO(free)
	struct odb_frame *frames = malloc(BLOCK_NODES * sizeof(*frames));
	if (!frames)
		return op_error_nomem();

	/* An old one may have got its symbols since. */
	op_vec_for_each(image, &tree->images)
		OP_TRY(odb_put_image(writer, &(*image)->record));
	while (tree->stored < tree->nodes.count) {
		const struct opd_node *nodes = tree->nodes.at + tree->stored;
		size_t count =
			OP_MIN(tree->nodes.count - tree->stored, BLOCK_NODES);

		for (size_t i = 0; i < count; i++)
			frames[i] = frame_of(tree, &nodes[i]);
		OP_TRY(odb_put_frames(writer, application, tree->stored + 1,
				      frames, count));
		tree->stored += count;
	}
	return NULL;
}

void opd_tree_release(struct opd_tree *tree)
{
	op_vec_for_each(image, &tree->images)
		opd_image_put(*image);
	op_vec_release(&tree->images);
	op_vec_release(&tree->nodes);
	op_tally_release(&tree->numbers);
	free(tree->slots);
	*tree = (struct opd_tree){ 0 };
}
