/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/format/html_stacks.h"

/* Stacks that differ in a key: the first of each kind. */
struct kinds {
	OP_VEC(const struct pp_stack *) firsts;
	struct op_map numbers; /* by key, from 1 */
};

struct writer {
	struct pp_json *json;
	const struct pp_paths *paths;
	OP_VEC(struct pp_path) tree; /* of the paths below each application */
	struct op_tally nodes; /* of @tree, by application and path */
	OP_VEC(uint32_t) unplaced; /* paths, from the innermost */
	struct kinds threads, spans;
};

/* 0 without memory. */
static size_t kind_of(struct kinds *kinds, const struct pp_stack *stack,
		      uint64_t first, uint64_t second)
{
	const uint64_t key[] = { first, second };
	size_t *number = op_map_ensure(&kinds->numbers, key, sizeof(key),
				       sizeof(*number));

	if (number && !*number && op_vec_push(&kinds->firsts, stack))
		*number = kinds->firsts.count;
	return number ? *number : 0;
}

/* The node of @path below @application, or 0 without memory. */
static uint32_t node_of(struct writer *writer, uint64_t application,
			uint32_t path)
{
	const struct pp_paths *paths = writer->paths;
	uint32_t node;

	/* Path 0 is the application itself. */
	while (!(node = op_tally_get(&writer->nodes,
				     application << 32 | path))) {
		if (!op_vec_push(&writer->unplaced, path))
			return 0;
		if (!path)
			break;
		path = paths->paths.at[path - 1].parent;
	}
	while (writer->unplaced.count) {
		path = writer->unplaced.at[--writer->unplaced.count];

		struct pp_path step = {
			node, path ? paths->paths.at[path - 1].function :
				     paths->functions.count + application
		};
		node = writer->tree.count + 1;
		if (!op_vec_push(&writer->tree, step) ||
		    !op_tally_add(&writer->nodes, application << 32 | path,
				  node))
			return 0;
	}
	return node;
}

static bool write_count(struct writer *writer,
			const struct pp_path_count *count, uint64_t instruction)
{
	const struct pp_stack *stack = count->stack;
	size_t application = stack->application->index;
	uint32_t node = node_of(writer, application, count->path);
	uint32_t site = node_of(writer, application,
				writer->paths->of_node[stack->site - 1]);
	size_t thread = kind_of(&writer->threads, stack, application,
				(uintptr_t)stack->thread);
	size_t span =
		kind_of(&writer->spans, stack, stack->start_ms, stack->end_ms);
	const uint64_t fields[] = { node,	 stack->column->index,
				    thread - 1,	 span - 1,
				    instruction, stack->count,
				    node - site };

	for (size_t i = 0; i < OP_COUNT(fields); i++)
		pp_json_number(writer->json, NULL, fields[i]);
	return node && thread && span;
}

static void write_thread(struct pp_json *json, const struct pp_stack *stack)
{
	const struct odb_thread *thread =
		stack->thread ?: &(const struct odb_thread){ 0 };

	pp_json_object(json, NULL);
	pp_json_number(json, "image", stack->application->index);
	pp_json_text(json, "name", thread->name);
	pp_json_number(json, "tid", thread->tid);
	pp_json_number(json, "start", thread->start_ms);
	pp_json_number(json, "pid", thread->tgid);
	pp_json_number(json, "processStart", thread->process_start_ms);
	pp_json_end(json);
}

static void write_tables(const struct writer *writer)
{
	struct pp_json *json = writer->json;

	pp_json_array(json, "paths");
	for (size_t i = 0; i < writer->tree.count; i++) {
		const struct pp_path *path = &writer->tree.at[i];

		pp_json_number(json, NULL,
			       path->parent ? i + 1 - path->parent : 0);
		pp_json_number(json, NULL, path->function);
	}
	pp_json_end(json);
	pp_json_array(json, "threads");
	op_vec_for_each(stack, &writer->threads.firsts)
		write_thread(json, *stack);
	pp_json_end(json);
	pp_json_array(json, "spans");
	op_vec_for_each(stack, &writer->spans.firsts) {
		pp_json_array(json, NULL);
		pp_json_number(json, NULL, (*stack)->start_ms);
		pp_json_number(json, NULL, (*stack)->end_ms);
		pp_json_end(json);
	}
	pp_json_end(json);
}

static void release_kinds(struct kinds *kinds)
{
	op_vec_release(&kinds->firsts);
	op_map_release(&kinds->numbers, free);
}

static void release_writer(struct writer *writer)
{
	op_vec_release(&writer->tree);
	op_vec_release(&writer->unplaced);
	op_tally_release(&writer->nodes);
	release_kinds(&writer->threads);
	release_kinds(&writer->spans);
}
OP_DEFINE_AUTO_VALUE(struct writer, release_writer)

struct op_error *pp_html_stacks(struct pp_json *json,
				const struct pp_profile *profile,
				const struct pp_paths *paths,
				const struct op_tally *numbers)
{
	OP_AUTO(release_writer)
	struct writer writer = { .json = json, .paths = paths };

	pp_json_array(json, "counts");
	op_vec_for_each(count, &paths->counts) {
		const struct pp_place *place = pp_frame_place(
			&profile->stacks.frames.at[count->stack->site - 1]);

		if (!write_count(&writer, count,
				 op_tally_get(numbers, (uintptr_t)place)))
			return op_error_nomem();
	}
	pp_json_end(json);
	write_tables(&writer);
	return NULL;
}
