/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The stack trees of a merge: one for each application, of the nodes in use. */
#ifndef LIBDB_MERGE_FOREST_H
#define LIBDB_MERGE_FOREST_H

#include "libdb/counts.h"
#include "libdb/session.h"
#include "libutil/map.h"

/** All zero is the empty one. */
struct odb_forest {
	struct op_map trees; /* by application */
	struct op_map
		grafts; /* by the tree that was read: its nodes' new numbers */
	OP_VEC(uint32_t) path;
	uint64_t last_tree;
	size_t nodes;
};

struct odb_stack {
	uint64_t tree;
	uint32_t node;
	bool generated; /* it has a frame that only its time can name */
};

/** Find or add the stack at @node of @group. False without memory. */
OP_MUST_CHECK bool odb_forest_graft(struct odb_forest *forest,
				    const struct odb_session *session,
				    const struct odb_group *group,
				    uint32_t node, struct odb_stack *ret);

/** Add the blocks of the nodes that are new since the last call. */
void odb_forest_write(struct odb_forest *forest, struct odb_bytes *out);

/** The groups that follow are of another session. */
void odb_forest_forget_source(struct odb_forest *forest);

/** Release the trees. Those that follow get other numbers. */
void odb_forest_release(struct odb_forest *forest);

#endif
