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

/*
 * A node's slot depends on its whole path, and not on its parent's number. So
 * all the slots of a stack are known at once, and can be fetched together.
 */
static uint32_t hash_of(uint32_t parent_hash, const struct opd_node *node)
{
	const uint64_t odd = 0x9e3779b97f4a7c15ULL;
	uint64_t mix = (node->offset + ((uint64_t)node->what << 40)) * odd;

	return ((mix ^ mix >> 32) + parent_hash) * odd >> 32;
}

static uint32_t *slot_at(const struct opd_tree *tree, size_t hash)
{
	return &tree->slots[hash & (tree->slot_count - 1)];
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

	OP_AUTO(free)
	uint32_t *hashes = calloc(tree->nodes.count + 1, sizeof(*hashes));
	uint32_t *slots = hashes ? calloc(slot_count, sizeof(*slots)) : NULL;
	if (!slots)
		return false;
	free(tree->slots);
	tree->slots = slots;
	tree->slot_count = slot_count;
	for (size_t i = 1; i <= tree->nodes.count; i++) {
		const struct opd_node *node = &tree->nodes.at[i - 1];
		size_t hash = hashes[i] = hash_of(hashes[node->parent], node);

		while (*slot_at(tree, hash))
			hash++;
		*slot_at(tree, hash) = i;
	}
	return true;
}

static uint32_t intern(struct opd_tree *tree, const struct opd_node *node,
		       size_t hash)
{
	uint32_t *slot;

	for (; *(slot = slot_at(tree, hash)); hash++) {
		const struct opd_node *known = &tree->nodes.at[*slot - 1];

		if (known->parent == node->parent &&
		    known->offset == node->offset && known->what == node->what)
			return *slot;
	}
	tree->nodes.at[tree->nodes.count++] = *node;
	return *slot = tree->nodes.count;
}

/* The node at the end of @path, whose parents are not set. */
static uint32_t intern_path(struct opd_tree *tree, struct opd_node *path,
			    size_t count)
{
	uint32_t hashes[OPD_MAX_FRAMES + 1], hash = 0, number = 0;

	for (size_t i = 0; i < count; i++) {
		hash = hashes[i] = hash_of(hash, &path[i]);
		__builtin_prefetch(slot_at(tree, hash));
	}
	for (size_t i = 0; i < count; i++)
		__builtin_prefetch(tree->nodes.at +
				   OP_MAX(*slot_at(tree, hashes[i]), 1) - 1);
	for (size_t i = 0; i < count; i++) {
		path[i].parent = number;
		number = intern(tree, &path[i], hashes[i]);
	}
	return number;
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
	struct opd_node path[OPD_MAX_FRAMES + 1], *end = path;
	const struct opd_image *image = NULL;
	uint32_t number = 0;

	if (!make_room(tree, count + 1))
		return 0;
	if (cut)
		*end++ = (struct opd_node){ cut, 0, ODB_FRAME_CUT };
	while (count--) {
		const struct opd_frame *frame = &frames[count];

		if (frame->image != image)
			number = number_of(tree, frame->image);
		if (!number)
			return 0;
		image = frame->image;
		*end++ = (struct opd_node){
			opd_storable_offset(frame->image, frame->offset), 0,
			number << KIND_BITS | frame->kind
		};
	}
	return intern_path(tree, path, end - path);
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
