/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/model/stack_arcs.h"

/* Two functions, of which one calls the other. */
struct pair {
	struct pp_arc arc; /* so far, in the column that is being counted */
	size_t stack; /* the number of the last that it was counted for */
};

/* A function in a frame, which has several if some are inlined. */
struct step {
	struct pair *pair; /* it and its caller; NULL if they make no arc */
	size_t caller; /* its index plus 1, or 0 */
};

struct finder {
	const struct pp_stacks *stacks;
	bool both_selected;
	struct op_map pairs;
	OP_VEC(struct step) steps;
	size_t *innermost; /* the step of each node, plus 1 */
	OP_VEC(struct pp_passage) counts;
	struct pp_arcs *arcs;
};

static struct pp_site site_of(const struct pp_frame *frame)
{
	if (!frame->image)
		return (struct pp_site){ .application = pp_cut_image(),
					 .image = pp_cut_image() };
	return (struct pp_site){ .application = frame->application,
				 .image = frame->image,
				 .offset = frame->offset,
				 .after_call = frame->after_call,
				 .selected = frame->selected };
}

static bool is_named(const struct pp_site *site)
{
	return site->image && site->image->places.count;
}

/* The inlined call that leads to @site, or 0. */
static uint32_t call_around(const struct pp_site *site)
{
	const struct pp_inlining *call =
		pp_image_inlining(site->image, site->inlined_at);

	if (!site->image->inlinings.count)
		return 0;
	return call ? call->inlined_at : pp_site_place(site)->inlined_at;
}

static bool add_step(struct finder *finder, const struct pp_site *caller,
		     const struct pp_site *callee, size_t above)
{
	struct step step = { .caller = above };

	if (is_named(caller) && is_named(callee) &&
	    caller->selected + callee->selected > finder->both_selected) {
		const void *key[] = { caller->application,
				      pp_site_symbol(caller),
				      callee->application,
				      pp_site_symbol(callee) };

		step.pair = op_map_ensure(&finder->pairs, key, sizeof(key),
					  sizeof(*step.pair));
		if (!step.pair)
			return false;
		if (!step.pair->arc.caller.image)
			step.pair->arc = (struct pp_arc){ .caller = *caller,
							  .callee = *callee };
	}
	return op_vec_push(&finder->steps, step);
}

static bool add_frame(struct finder *finder, size_t node)
{
	const struct pp_frame *frames = finder->stacks->frames.at;
	uint32_t parent = frames[node - 1].parent;
	struct pp_site site = site_of(&frames[node - 1]), outer = site;

	finder->innermost[node] = finder->steps.count + 1;
	for (; (outer.inlined_at = call_around(&site)); site = outer)
		if (!add_step(finder, &outer, &site, finder->steps.count + 2))
			return false;
	outer = parent ? site_of(&frames[parent - 1]) : (struct pp_site){ 0 };
	return add_step(finder, &outer, &site, finder->innermost[parent]);
}

static int by_column(const void *left, const void *right)
{
	const struct pp_passage *a = left, *b = right;

	return OP_COMPARE(a->column->index, b->column->index);
}

static bool list_counts(struct finder *finder)
{
	op_vec_for_each(stack, &finder->stacks->counts)
		if (!op_vec_push(&finder->counts,
				 (struct pp_passage){ .node = stack->node,
						      .column = stack->column,
						      .count = stack->count }))
			return false;
	op_vec_for_each(passage, &finder->stacks->passages)
		if (!op_vec_push(&finder->counts, *passage))
			return false;
	op_vec_sort(&finder->counts, by_column);
	return true;
}

static bool flush(struct finder *finder, struct pair *pair)
{
	bool ok = !pair->arc.count || op_vec_push(finder->arcs, pair->arc);

	pair->arc.count = 0;
	return ok;
}

static bool count_stack(struct finder *finder, size_t number)
{
	const struct pp_passage *stack = &finder->counts.at[number - 1];

	for (size_t at = finder->innermost[stack->node]; at;
	     at = finder->steps.at[at - 1].caller) {
		struct pair *pair = finder->steps.at[at - 1].pair;

		if (!pair || pair->stack == number)
			continue;
		if (pair->arc.column != stack->column && !flush(finder, pair))
			return false;
		pair->stack = number;
		pair->arc.column = stack->column;
		pair->arc.count =
			op_add_saturating(pair->arc.count, stack->count);
	}
	return true;
}

static bool find(struct finder *finder)
{
	for (size_t node = 1; node <= finder->stacks->frames.count; node++)
		if (!add_frame(finder, node))
			return false;
	if (!list_counts(finder))
		return false;
	for (size_t number = 1; number <= finder->counts.count; number++)
		if (!count_stack(finder, number))
			return false;
	/* Not in the map's order, which differs from run to run. */
	op_vec_for_each(step, &finder->steps)
		if (step->pair && !flush(finder, step->pair))
			return false;
	return true;
}

bool pp_stack_arcs(const struct pp_stacks *stacks, bool both_selected,
		   struct pp_arcs *arcs)
{
	struct finder finder = {
		.stacks = stacks,
		.both_selected = both_selected,
		.innermost = calloc(stacks->frames.count + 1, sizeof(size_t)),
		.arcs = arcs,
	};
	bool ok = finder.innermost && find(&finder);

	op_map_release(&finder.pairs, free);
	op_vec_release(&finder.steps);
	op_vec_release(&finder.counts);
	free(finder.innermost);
	return ok;
}
