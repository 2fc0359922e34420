/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A prefix tree of stacks, as it grows in memory and in a session. */
#ifndef DAEMON_TREE_H
#define DAEMON_TREE_H

#include "daemon/stack.h"
#include "libdb/writer.h"

/** All zero is the empty one. It holds the images of its frames. */
struct opd_tree {
	OP_VEC(struct opd_node) nodes; /* node N is at[N - 1] */
	OP_VEC(struct opd_image *) images;
	struct op_tally numbers; /* of each image, its index plus 1 */
	uint32_t *slots; /* the nodes, by hash; 0 is free */
	size_t slot_count;
	size_t stored; /* the nodes that the session has */
};

/**
 * The node of the stack that has these @frames, innermost first, under a root
 * that says @cut unless it is whole. 0 without memory.
 */
uint32_t opd_tree_add(struct opd_tree *tree, const struct opd_frame *frames,
		      size_t count, enum opd_cut cut);

/** Put the new nodes, and their images. If none is stored, the tree is new. */
OP_MUST_CHECK struct op_error *opd_tree_store(struct opd_tree *tree,
					      struct odb_writer *writer,
					      uint64_t application);

void opd_tree_release(struct opd_tree *tree);

#endif
