/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/model/paths.h"

#include <string.h>

#include "libutil/text.h"

struct builder {
	const struct pp_view *view;
	struct pp_paths *paths;
	/* Slot 0 is for PP_CUT_NAME; then each image has one for each symbol.
	 */
	size_t *first_slot; /* by image */
	uint32_t *functions; /* the index plus 1, by slot */
	struct op_tally known; /* paths, by parent and function */
	OP_VEC(uint32_t) symbols; /* of one frame, from the innermost */
};

static bool make_slots(struct builder *builder,
		       const struct pp_profile *profile)
{
	size_t count = 1;

	builder->first_slot = calloc(profile->images.count + 1, sizeof(size_t));
	if (!builder->first_slot)
		return false;
	op_vec_for_each(image, &profile->images) {
		builder->first_slot[(*image)->index] = count;
		count += (*image)->symbols.count;
	}
	builder->functions = calloc(count, sizeof(*builder->functions));
	return builder->functions;
}

static char *name_of(const struct pp_view *view, const struct pp_image *image,
		     const struct pp_symbol *symbol)
{
	if (!image)
		return strdup(PP_CUT_NAME);

	const char *file = pp_image_name(image, view->long_filenames);
	if (symbol == &image->symbols.at[PP_NO_SYMBOL])
		return op_format(file[0] == '[' ? "%s" : "[%s]", file);
	if (pp_symbol_is_nameless(symbol))
		return op_format("%s [%s]", symbol->name, file);
	return pp_symbol_plain(symbol, view->demangle);
}

/* Its index plus 1, or 0 without memory. */
static uint32_t function_of(struct builder *builder, struct pp_image *image,
			    size_t symbol)
{
	size_t slot = image ? builder->first_slot[image->index] + symbol : 0;
	if (builder->functions[slot])
		return builder->functions[slot];

	struct pp_function function = {
		.image = image,
		.symbol = image ? &image->symbols.at[symbol] : NULL,
	};
	char *name = name_of(builder->view, image, function.symbol);
	function.name = name;
	if (!name || !op_vec_push(&builder->paths->functions, function)) {
		free(name);
		return 0;
	}
	return builder->functions[slot] = builder->paths->functions.count;
}

/* The path from @parent into a symbol of @image, or 0 without memory. */
static uint32_t extend(struct builder *builder, uint32_t parent,
		       struct pp_image *image, size_t symbol)
{
	uint32_t number = function_of(builder, image, symbol);
	if (!number)
		return 0;

	uint64_t key = (uint64_t)parent << 32 | number;
	uint32_t known = op_tally_get(&builder->known, key);
	if (known)
		return known;

	struct pp_paths *paths = builder->paths;
	struct pp_path path = { parent, number - 1 };
	return op_vec_push(&paths->paths, path) &&
			       op_tally_add(&builder->known, key,
					    paths->paths.count) ?
		       paths->paths.count :
		       0;
}

static uint32_t path_of(struct builder *builder, const struct pp_frame *frame)
{
	uint32_t parent =
		frame->parent ? builder->paths->of_node[frame->parent - 1] : 0;

	if (!frame->image)
		return extend(builder, parent, NULL, 0);

	const struct pp_place *place = pp_frame_place(frame);
	if (!op_vec_push(&builder->symbols, place->symbol))
		return 0;
	for (const struct pp_inlining *call =
		     pp_image_inlining(frame->image, place->inlined_at);
	     call; call = pp_image_inlining(frame->image, call->inlined_at))
		if (!op_vec_push(&builder->symbols, call->symbol))
			return 0;
	do
		parent = extend(builder, parent, frame->image,
				builder->symbols.at[--builder->symbols.count]);
	while (parent && builder->symbols.count);
	return parent;
}

static bool add_count(struct builder *builder, const struct pp_stack *stack)
{
	struct pp_paths *paths = builder->paths;
	struct pp_path_count count = { paths->of_node[stack->node - 1], stack };
	const struct pp_function *function =
		pp_path_function(paths, paths->of_node[stack->site - 1]);

	return !pp_view_shows(builder->view, function->symbol->name) ||
	       op_vec_push(&paths->counts, count);
}

static bool build(struct builder *builder, const struct pp_profile *profile)
{
	const struct pp_stacks *stacks = &profile->stacks;
	uint32_t *of_node = calloc(stacks->frames.count + 1, sizeof(*of_node));

	builder->paths->of_node = of_node;
	if (!of_node || !make_slots(builder, profile))
		return false;
	for (size_t i = 0; i < stacks->frames.count; i++) {
		of_node[i] = path_of(builder, &stacks->frames.at[i]);
		if (!of_node[i])
			return false;
	}
	op_vec_for_each(stack, &stacks->counts)
		if (!add_count(builder, stack))
			return false;
	return true;
}

struct op_error *pp_paths_build(const struct pp_profile *profile,
				const struct pp_view *view,
				struct pp_paths *paths)
{
	struct builder builder = { .view = view, .paths = paths };
	bool built = build(&builder, profile);

	free(builder.first_slot);
	free(builder.functions);
	op_tally_release(&builder.known);
	op_vec_release(&builder.symbols);
	return built ? NULL : op_error_nomem();
}

void pp_paths_release(struct pp_paths *paths)
{
	op_vec_for_each(function, &paths->functions)
		free((char *)function->name);
	op_vec_release(&paths->functions);
	op_vec_release(&paths->paths);
	op_vec_release(&paths->counts);
	free(OP_MOVE(paths->of_node));
}
