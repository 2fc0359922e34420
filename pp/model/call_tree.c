/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/model/call_tree.h"

#include "pp/model/paths.h"
#include "pp/model/sort.h"
#include "pp/select/query.h"

/* Node 0 is above all; below it is a node for each application. */
struct node {
	uint32_t key; /* the index of its function, or of its application */
	uint32_t first_child, next_sibling;
	struct pp_cells self, total;
};

/* The samples of one path, in one application and column. */
struct weight {
	uint32_t column, application, path;
	uint64_t count;
};

struct tree {
	struct pp_report *report;
	bool inverted;
	bool merges_applications; /* then they are all application 0 */
	struct pp_paths paths;
	OP_VEC(struct weight) weights;
	OP_VEC(struct node) nodes;
	struct op_tally edges; /* nodes, by parent and key */
	OP_VEC(uint32_t) stack; /* the functions of one, from the innermost */
	struct pp_rows pending; /* those still to be shown; the next is last */
};

static int by_owner(const void *left, const void *right)
{
	const struct weight *a = left, *b = right;

	return OP_COMPARE(a->column, b->column)			  ?:
		       OP_COMPARE(a->application, b->application) ?:
		       OP_COMPARE(a->path, b->path);
}

/* Cells are filled a column at a time, so the weights come in that order. */
static bool weigh(struct tree *tree)
{
	size_t kept = 0;

	op_vec_for_each(count, &tree->paths.counts) {
		const struct pp_stack *stack = count->stack;
		struct weight weight = { stack->column->index,
					 tree->merges_applications ?
						 0 :
						 stack->application->index,
					 count->path, stack->count };
		uint64_t *total = &tree->report->totals[weight.column];

		*total = op_add_saturating(*total, weight.count);
		if (weight.count && !op_vec_push(&tree->weights, weight))
			return false;
	}
	op_vec_sort(&tree->weights, by_owner);
	op_vec_for_each(weight, &tree->weights) {
		struct weight *last = kept ? &tree->weights.at[kept - 1] : NULL;

		if (last && !by_owner(last, weight))
			last->count =
				op_add_saturating(last->count, weight->count);
		else
			tree->weights.at[kept++] = *weight;
	}
	tree->weights.count = kept;
	return true;
}

/* 0 if there is none. */
static uint32_t find_child(const struct tree *tree, uint32_t parent,
			   uint32_t key)
{
	return op_tally_get(&tree->edges, (uint64_t)parent << 32 | key);
}

/* 0 without memory. */
static uint32_t make_child(struct tree *tree, uint32_t parent, uint32_t key)
{
	uint32_t child = find_child(tree, parent, key);
	if (child)
		return child;

	struct node node = {
		.key = key, .next_sibling = tree->nodes.at[parent].first_child
	};
	child = tree->nodes.count;
	if (child == UINT32_MAX || !op_vec_push(&tree->nodes, node) ||
	    !op_tally_add(&tree->edges, (uint64_t)parent << 32 | key, child))
		return 0;
	return tree->nodes.at[parent].first_child = child;
}

static bool spell(struct tree *tree, uint32_t path)
{
	const struct pp_path *paths = tree->paths.paths.at;

	for (tree->stack.count = 0; path; path = paths[path - 1].parent)
		if (!op_vec_push(&tree->stack, paths[path - 1].function))
			return false;
	return true;
}

static bool add(struct pp_cells *cells, const struct weight *weight)
{
	return pp_cells_add(cells, weight->column, weight->count);
}

static bool insert(struct tree *tree, const struct weight *weight)
{
	uint32_t at = make_child(tree, 0, weight->application);
	if (!at || !spell(tree, weight->path))
		return false;

	for (size_t i = 0, depth = tree->stack.count; i < depth; i++) {
		at = make_child(
			tree, at,
			tree->stack.at[tree->inverted ? i : depth - 1 - i]);

		struct node *node = &tree->nodes.at[at];
		if (!at ||
		    !add(tree->inverted ? &node->self : &node->total, weight))
			return false;
	}
	return tree->inverted || add(&tree->nodes.at[at].self, weight);
}

/*
 * Bottom-up, a stack is in the total of each of its functions once, by the
 * callers of the innermost frame that it has there. @seen is by function.
 */
static bool add_to_totals(struct tree *tree, const struct weight *weight,
			  const struct weight **seen)
{
	uint32_t top = find_child(tree, 0, weight->application);
	if (!spell(tree, weight->path))
		return false;

	const uint32_t *end = tree->stack.at + tree->stack.count;
	op_vec_for_each(function, &tree->stack) {
		if (seen[*function] == weight)
			continue;
		seen[*function] = weight;

		uint32_t at = top;
		for (const uint32_t *key = function;
		     key < end && (at = find_child(tree, at, *key)); key++)
			if (!add(&tree->nodes.at[at].total, weight))
				return false;
	}
	return true;
}

static bool grow(struct tree *tree)
{
	OP_AUTO(free)
	const struct weight **seen =
		calloc(tree->paths.functions.count + 1, sizeof(void *));

	if (!seen || !weigh(tree) ||
	    !op_vec_push(&tree->nodes, (struct node){ 0 }))
		return false;
	op_vec_for_each(weight, &tree->weights)
		if (!insert(tree, weight))
			return false;
	op_vec_for_each(weight, &tree->weights)
		if (tree->inverted && !add_to_totals(tree, weight, seen))
			return false;
	return true;
}

static bool reaches_threshold(const struct tree *tree, const struct node *node)
{
	const struct pp_report *report = tree->report;

	op_vec_for_each(cell, tree->inverted ? &node->self : &node->total)
		if (pp_percent(cell->count, report->totals[cell->column]) >=
		    report->view->threshold)
			return true;
	return false;
}

/* Add a row like @row for each child of its node. They take over the cells. */
static bool queue_children(struct tree *tree, struct pp_row row)
{
	for (row.node = tree->nodes.at[row.node].first_child; row.node;
	     row.node = tree->nodes.at[row.node].next_sibling) {
		struct node *node = &tree->nodes.at[row.node];
		const struct pp_function *function =
			&tree->paths.functions.at[node->key];

		if (!reaches_threshold(tree, node))
			continue;
		row.image = function->image ?: pp_cut_image();
		row.symbol = function->symbol ?: row.image->symbols.at;
		if (tree->merges_applications)
			row.application = row.image;
		row.cells = node->self;
		row.total = node->total;
		row.rank =
			pp_cells_rank(tree->inverted ? &row.cells : &row.total,
				      tree->report->profile);
		if (!op_vec_push(&tree->pending, row))
			return false;
		node->self = node->total = (struct pp_cells){ 0 };
	}
	return true;
}

static void sort_pending_from(struct tree *tree, size_t first)
{
	struct pp_view backwards = *tree->report->view;
	struct pp_rows rows = { .count = tree->pending.count - first };

	if (rows.count < 2)
		return;
	rows.at = tree->pending.at + first;
	backwards.reverse = !backwards.reverse;
	pp_rows_sort(&rows, &backwards);
}

static bool list_rows(struct tree *tree)
{
	struct pp_rows *rows = &tree->report->rows;

	for (uint32_t top = tree->nodes.at[0].first_child; top;
	     top = tree->nodes.at[top].next_sibling) {
		struct pp_image *application =
			tree->report->profile->images
				.at[tree->nodes.at[top].key];

		if (!queue_children(tree,
				    (struct pp_row){ .application = application,
						     .node = top }))
			return false;
	}
	sort_pending_from(tree, 0);
	while (tree->pending.count) {
		size_t last = tree->pending.count - 1;
		struct pp_row row = tree->pending.at[last];

		if (!op_vec_push(rows, row))
			return false;
		tree->pending.count = last;
		row.depth++;
		row.parent = rows->count;
		if (!queue_children(tree, row))
			return false;
		sort_pending_from(tree, last);
	}
	return true;
}

static void release_tree(struct tree *tree)
{
	op_vec_for_each(node, &tree->nodes) {
		op_vec_release(&node->self);
		op_vec_release(&node->total);
	}
	pp_paths_release(&tree->paths);
	pp_rows_release(&tree->pending);
	op_vec_release(&tree->weights);
	op_vec_release(&tree->nodes);
	op_vec_release(&tree->stack);
	op_tally_release(&tree->edges);
}
OP_DEFINE_AUTO_VALUE(struct tree, release_tree)

struct op_error *pp_call_tree_build(struct pp_report *report)
{
	OP_AUTO(release_tree)
	struct tree tree = {
		.report = report,
		.inverted = report->view->tree == PP_BOTTOM_UP,
		.merges_applications = report->query->merge & PP_MERGE_LIB,
	};

	OP_TRY(pp_paths_build(report->profile, report->view, &tree.paths));
	report->totals =
		calloc(report->profile->columns.count, sizeof(*report->totals));
	return report->totals && grow(&tree) && list_rows(&tree) ?
		       NULL :
		       op_error_nomem();
}
