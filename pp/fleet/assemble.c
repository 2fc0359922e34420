/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A result as a session in memory, in which each function has one offset. */
#include "libdb/saved.h"
#include "pp/fleet/result.h"
#include "pp/model/stacks.h"
#include "pp/select/sessions.h"

#define NO_NAMES \
	"its host had no symbols for it at the push; opreport -l there says why"

struct image {
	uint64_t id; /* in the session */
	uint64_t names_id;
	struct odb_names names;
	struct op_tally offsets; /* that are taken */
	uint64_t spare; /* all offsets below it are taken */
	/* As an application: */
	OP_VEC(struct odb_frame) frames;
	struct op_tally nodes; /* by their parents and node_of()'s codes */
};

struct function {
	const struct image *image;
	uint64_t offset;
};

/* The counts of one series, host and span. */
struct group {
	struct odb_counts counts;
	struct op_tally flat, stacks;
};

struct assembler {
	const struct pp_result *result;
	struct odb_writer *writer;
	struct op_map images; /* by the fleet's ids */
	OP_VEC(struct function) functions;
	struct op_tally numbers; /* of those, from 1, by the fleet's ids */
	struct op_map threads; /* one for each host, by its name */
	struct op_map groups;
};

static void free_image(void *value)
{
	struct image *image = value;

	odb_names_release(&image->names);
	op_tally_release(&image->offsets);
	op_vec_release(&image->frames);
	op_tally_release(&image->nodes);
	free(image);
}

static void free_group(void *value)
{
	struct group *group = value;

	op_tally_release(&group->flat);
	op_tally_release(&group->stacks);
	free(group);
}

static void release_assembler(struct assembler *a)
{
	odb_writer_close(a->writer);
	op_map_release(&a->images, free_image);
	op_vec_release(&a->functions);
	op_tally_release(&a->numbers);
	op_map_release(&a->threads, free);
	op_map_release(&a->groups, free_group);
}
OP_DEFINE_AUTO_VALUE(struct assembler, release_assembler)

static struct image *image_of(const struct assembler *a, uint64_t id)
{
	return op_map_get(&a->images, &id, sizeof(id));
}

static struct op_error *add_image(struct assembler *a, uint64_t id)
{
	struct odb_image record = pp_result_image(a->result, id);
	struct image *image =
		op_map_ensure(&a->images, &id, sizeof(id), sizeof(*image));
	if (!image)
		return op_error_nomem();

	record.names_id = image->names_id = a->images.count;
	image->names.remedy = NO_NAMES;
	OP_TRY(odb_put_image(a->writer, &record));
	image->id = record.id;
	return NULL;
}

/* Hosts may name one place differently, and generated code has no place. */
static uint64_t free_offset(struct image *image, uint64_t wanted)
{
	while (op_tally_get(&image->offsets, wanted))
		wanted = image->spare++;
	return wanted;
}

/* False without memory. */
static bool add_function(struct assembler *a, const struct pp_function_row *row)
{
	struct image *image = image_of(a, row->image);
	struct odb_names *names = &image->names;
	uint64_t offset = free_offset(image, row->offset);

	if (!op_vec_push(&a->functions, (struct function){ image, offset }) ||
	    !op_tally_add(&a->numbers, row->entry.id, a->functions.count) ||
	    !op_tally_add(&image->offsets, offset, 1))
		return false;
	if (!*row->name)
		return true;
	return op_vec_push(&names->functions,
			   (struct odb_function){
				   .name = row->name,
				   .address = row->address,
				   .size = row->size,
				   .namesakes = row->namesakes,
				   .line.file = *row->file ? row->file :
							     NULL }) &&
	       op_vec_push(&names->places,
			   (struct odb_place){
				   .offset = offset,
				   .address = row->address,
				   .spot.function = names->functions.count });
}

/* @code tells @frame from the other callees of its parent. 0 without memory. */
static uint32_t node_of(struct image *application, uint32_t code,
			struct odb_frame frame)
{
	uint64_t key = (uint64_t)frame.parent << 32 | code;
	uint64_t known = op_tally_get(&application->nodes, key);

	if (known)
		return known;
	if (!op_vec_push(&application->frames, frame) ||
	    !op_tally_add(&application->nodes, key, application->frames.count))
		return 0;
	return application->frames.count;
}

static size_t function_index(const struct assembler *a,
			     const struct pp_stack_row *stack, size_t depth)
{
	return op_tally_get(&a->numbers,
			    pp_array_at(&stack->functions, depth)) -
	       1;
}

/* False without memory. */
static bool add_stack(const struct assembler *a, struct group *group,
		      struct image *application,
		      const struct pp_stack_row *stack, uint64_t count)
{
	uint32_t cut = stack->cut < PP_CUT_OTHER ? stack->cut : ODB_CUT_OTHER;
	uint32_t node = 0;

	if (stack->cut) {
		node = node_of(application, cut,
			       (struct odb_frame){ .kind = ODB_FRAME_CUT,
						   .offset = cut });
		if (!node)
			return false;
	}
	for (size_t i = 0; i < stack->functions.count; i++) {
		size_t index = function_index(a, stack, i);
		const struct function *function = &a->functions.at[index];

		node = node_of(application, PP_CUTS + index,
			       (struct odb_frame){ .parent = node,
						   .image = function->image->id,
						   .offset =
							   function->offset });
		if (!node)
			return false;
	}
	return op_tally_add(&group->stacks, node, count);
}

static struct op_error *find_thread(struct assembler *a, uint64_t sender,
				    const struct odb_thread **ret)
{
	const char *host =
		op_map_get(&a->result->hosts, &sender, sizeof(sender));
	if (!host)
		return NULL;

	struct odb_thread *thread =
		op_map_ensure(&a->threads, host, strlen(host), sizeof(*thread));
	if (!thread)
		return op_error_nomem();
	*ret = thread;
	if (thread->id)
		return NULL;
	*thread = (struct odb_thread){ .name = host, .merged = 1 };
	return odb_put_thread(a->writer, thread);
}

static struct op_error *begin_group(struct assembler *a, struct group *group,
				    const struct pp_series_row *series,
				    const struct pp_result_count *count)
{
	const struct pp_result *result = a->result;
	struct odb_event event = series->event;

	event.description = *event.description ? event.description : NULL;
	event.unit_mask_text = *event.unit_mask_text ? event.unit_mask_text :
						       NULL;
	OP_TRY(odb_put_event(a->writer, &event));
	group->counts = (struct odb_counts){
		.start_ms = count->start_ms ?: result->covered.start_ms,
		.end_ms = count->end_ms ?: result->covered.end_ms,
		.separate = series->separate,
		.image = image_of(a, series->image)->id,
		.event = event.id,
		.application = image_of(a, series->application)->id,
		.cpu = ODB_ALL_CPUS,
	};
	if (result->level != PP_LEVEL_STACK && !odb_event_is_wait(&event))
		group->counts.separate &= ~ODB_STACKED;
	return find_thread(a, count->sender, &group->counts.thread);
}

static struct op_error *add_count(struct assembler *a,
				  const struct pp_result_count *count)
{
	const struct pp_stack_row *stack =
		pp_result_get(a->result, PP_STACKS, count->stack);
	const struct pp_series_row *series =
		pp_result_get(a->result, PP_SERIES, stack->series);
	size_t depth = stack->functions.count;
	const struct function *inner =
		depth ? &a->functions.at[function_index(a, stack, depth - 1)] :
			NULL;
	if (!inner || inner->image != image_of(a, series->image))
		return op_error_new(0, "let only oparchive write to its tables",
				    "%s has a stack that is not sound",
				    a->result->server->address.base);

	const uint64_t key[] = { stack->series, count->sender, count->start_ms,
				 count->end_ms };
	struct group *group =
		op_map_ensure(&a->groups, key, sizeof(key), sizeof(*group));
	if (!group || !op_tally_add(&group->flat, inner->offset, count->count))
		return op_error_nomem();
	if (!group->counts.event)
		OP_TRY(begin_group(a, group, series, count));
	if (!(group->counts.separate & ODB_STACKED) ||
	    stack->cut == PP_STORED_CUT_LOST ||
	    add_stack(a, group, image_of(a, series->application), stack,
		      count->count))
		return NULL;
	return op_error_nomem();
}

static struct op_error *write_session(const struct assembler *a)
{
	struct odb_interval interval = a->result->machine;

	interval.collector = PP_FLEET_NAME;
	interval.start_ms = a->result->covered.start_ms;
	interval.end_ms = a->result->covered.end_ms;
	OP_TRY(odb_put_interval(a->writer, &interval));
	op_map_for_each(entry, &a->images) {
		const struct image *image = entry->value;

		if (image->frames.count)
			OP_TRY(odb_put_frames(a->writer, image->id, 1,
					      image->frames.at,
					      image->frames.count));
	}
	op_map_for_each(entry, &a->groups) {
		const struct group *group = entry->value;
		struct odb_counts counts = group->counts;

		OP_TRY(odb_put_counts(a->writer, &counts, &group->flat));
		counts.kind = ODB_STACKS;
		counts.image = 0;
		if (group->stacks.count)
			OP_TRY(odb_put_counts(a->writer, &counts,
					      &group->stacks));
	}
	return odb_writer_commit(a->writer, &a->result->ledger);
}

static int by_offset(const void *a, const void *b)
{
	return OP_COMPARE(((const struct odb_place *)a)->offset,
			  ((const struct odb_place *)b)->offset);
}

static struct op_error *take(void *ret, const char *name,
			     struct odb_session *session)
{
	(void)name;
	*(struct odb_session **)ret = session;
	return NULL;
}

static struct op_error *read_back(const struct assembler *a,
				  struct odb_session **ret)
{
	OP_AUTO(odb_draft_release) struct odb_draft draft = { 0 };
	const struct odb_saved_sink sink = { take, ret, a->result->warnings };

	odb_draft_session(&draft, PP_FLEET_NAME, false, a->writer);
	op_map_for_each(entry, &a->images) {
		struct image *image = entry->value;

		op_vec_sort(&image->names.places, by_offset);
		odb_draft_names(&draft, image->names_id, &image->names);
	}
	return odb_draft_open(&draft, a->result->server->address.base, &sink);
}

struct op_error *pp_result_open(const struct pp_result *result,
				struct odb_session **ret)
{
	OP_AUTO(release_assembler) struct assembler a = { .result = result };

	OP_TRY(odb_writer_open_memory(&a.writer));
	op_map_for_each(entry, &result->entries[PP_IMAGES])
		OP_TRY(add_image(&a, *(const uint64_t *)entry->key));
	op_map_for_each(entry, &result->entries[PP_FUNCTIONS])
		if (!add_function(&a, entry->value))
			return op_error_nomem();
	op_vec_for_each(count, &result->counts)
		OP_TRY(add_count(&a, count));
	return write_session(&a) ?: read_back(&a, ret);
}
