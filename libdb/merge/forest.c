/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "libdb/merge/forest.h"

#define BLOCK_NODES 4096

struct tree {
	uint64_t number;
	struct odb_tree nodes;
	struct op_map stacks; /* struct odb_stack, by its last frame */
	size_t written;
};

struct graft {
	struct tree *tree;
	OP_VEC(const struct odb_stack *)
	stacks; /* by old node; NULL if unused */
};

static struct graft *graft_of(struct odb_forest *forest,
			      const struct odb_group *group)
{
	static const struct odb_stack root;
	const uint64_t key[] = { group->image->id, group->tree };
	struct graft *graft = op_map_ensure(&forest->grafts, key, sizeof(key),
					    sizeof(*graft));
	if (!graft)
		return NULL;

	if (!graft->tree)
		graft->tree = op_map_ensure(&forest->trees, key, sizeof(key[0]),
					    sizeof(struct tree));
	if (!graft->tree)
		return NULL;
	if (!graft->tree->number)
		graft->tree->number = ++forest->last_tree;
	while (graft->stacks.count <= group->frame_count)
		if (!op_vec_push(&graft->stacks,
				 graft->stacks.count ? NULL : &root))
			return NULL;
	return graft;
}

/* The stack in which @caller calls @frame. NULL without memory. */
static const struct odb_stack *extend(struct odb_forest *forest,
				      struct tree *tree,
				      const struct odb_stack *caller,
				      struct odb_frame frame, bool generated)
{
	frame.parent = caller->node;

	struct odb_stack *stack = op_map_ensure(&tree->stacks, &frame,
						sizeof(frame), sizeof(*stack));
	if (!stack || stack->node)
		return stack;
	if (!op_vec_push(&tree->nodes, frame))
		return NULL;
	forest->nodes++;
	*stack = (struct odb_stack){ tree->number, tree->nodes.count,
				     caller->generated || generated };
	return stack;
}

bool odb_forest_graft(struct odb_forest *forest,
		      const struct odb_session *session,
		      const struct odb_group *group, uint32_t node,
		      struct odb_stack *ret)
{
	struct graft *graft = graft_of(forest, group);
	if (!graft)
		return false;

	const struct odb_stack **stacks = graft->stacks.at;
	for (uint32_t at = node; !stacks[at]; at = group->frames[at - 1].parent)
		if (!op_vec_push(&forest->path, at))
			return false;
	while (forest->path.count) {
		uint32_t at = forest->path.at[--forest->path.count];
		const struct odb_frame *frame = &group->frames[at - 1];
		const struct odb_image *image =
			odb_session_image(session, frame->image);

		stacks[at] = extend(forest, graft->tree, stacks[frame->parent],
				    *frame, image->kind == ODB_IMAGE_ANONYMOUS);
		if (!stacks[at])
			return false;
	}
	*ret = *stacks[node];
	return true;
}

void odb_forest_write(struct odb_forest *forest, struct odb_bytes *out)
{
	op_map_for_each(entry, &forest->trees) {
		struct tree *tree = entry->value;

		while (tree->written < tree->nodes.count) {
			size_t count = OP_MIN(tree->nodes.count - tree->written,
					      BLOCK_NODES);

			odb_frames_add_block(out, tree->number,
					     tree->written + 1,
					     tree->nodes.at + tree->written,
					     count);
			tree->written += count;
		}
	}
}

static void free_graft(void *graft)
{
	op_vec_release(&((struct graft *)graft)->stacks);
	free(graft);
}

void odb_forest_forget_source(struct odb_forest *forest)
{
	op_map_release(&forest->grafts, free_graft);
}

static void free_tree(void *value)
{
	struct tree *tree = value;

	op_vec_release(&tree->nodes);
	op_map_release(&tree->stacks, free);
	free(tree);
}

void odb_forest_release(struct odb_forest *forest)
{
	odb_forest_forget_source(forest);
	op_map_release(&forest->trees, free_tree);
	op_vec_release(&forest->path);
	forest->nodes = 0;
}
