/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "daemon/stacks.h"

#include <string.h>

#include "daemon/tree.h"
#include "libutil/clock.h"

/* A tree goes after so many flushes with no sample, or with so many images. */
#define IDLE_FLUSHES_MAX 12
#define IMAGES_MAX 512

struct key {
	struct opd_thread *thread;
	uint64_t start_ns, end_ns;
	uint64_t slice; /* 0, or 1 more than that of its generated frames */
	uint32_t cpu, event;
};

struct group {
	struct key key;
	struct op_tally tally;
	struct opd_span dates;
};

struct application {
	struct opd_image *image;
	uint64_t stored_id; /* the image's, when the tree was last stored */
	struct opd_tree tree;
	struct op_map groups;
	struct group *latest;
	unsigned int idle_flushes;
};

/* A short run gets a fine timeline, and a long one small files. */
static void choose_span(struct opd_stacks *stacks, uint64_t time_ns,
			struct key *key)
{
	if (!stacks->began_ns)
		stacks->began_ns = time_ns;

	uint64_t age_ns = time_ns - OP_MIN(time_ns, stacks->began_ns);
	uint64_t length_ns = age_ns < 10 * OP_NS_PER_S ? OP_NS_PER_S / 10 :
			     age_ns < 30 * OP_NS_PER_S ? OP_NS_PER_S / 2 :
							 OP_NS_PER_S;
	key->start_ns = stacks->began_ns + age_ns - age_ns % length_ns;
	key->end_ns = key->start_ns + length_ns;
}

/* All the generated code of one stack is one runtime's, and has one date. */
static const struct opd_frame *dated_frame(const struct opd_stack *stack)
{
	for (size_t i = 0; i < stack->count; i++)
		if (stack->frames[i].date_ms)
			return &stack->frames[i];
	return NULL;
}

static struct group *find_group(struct application *application,
				const struct key *key)
{
	struct group *group = application->latest;

	if (!group || memcmp(&group->key, key, sizeof(*key)) != 0)
		group = op_map_ensure(&application->groups, key, sizeof(*key),
				      sizeof(*group));
	if (!group)
		return NULL;
	group->key = *key;
	return application->latest = group;
}

static bool count_in_span(struct application *application, struct key key,
			  const struct opd_frame *dated, struct op_count count)
{
	key.slice = dated ? dated->slice + 1 : 0;

	struct group *group = find_group(application, &key);
	if (group && dated)
		opd_span_extend(&group->dates, dated->date_ms);
	return group && op_tally_add(&group->tally, count.key, count.count);
}

/*
 * A wait gives each span its share. Code stays in place while it is on a stack,
 * so past the first span the span's own time names it.
 */
static bool count_node(struct opd_stacks *stacks,
		       struct application *application,
		       const struct opd_sample *sample, uint32_t node)
{
	const struct opd_frame *dated = dated_frame(sample->stack);
	uint64_t time_ns = sample->time_ns, left = sample->weight;
	uint64_t end_ns = time_ns + sample->length_ns;
	struct key key = {
		.thread = sample->thread,
		.cpu = stacks->separate & OP_SEPARATE_CPU ? sample->cpu :
							    ODB_ALL_CPUS,
		.event = sample->event,
	};

	for (; left; time_ns = key.end_ns, dated = NULL) {
		struct op_count share = { node, left };

		choose_span(stacks, time_ns, &key);
		if (key.end_ns < end_ns)
			share.count = (unsigned __int128)left *
				      (key.end_ns - time_ns) /
				      (end_ns - time_ns);
		if (share.count &&
		    !count_in_span(application, key, dated, share))
			return false;
		left -= share.count;
	}
	return true;
}

/* With no room, a stack is its innermost frame, as a flat sample is. */
static uint32_t find_node(struct opd_stacks *stacks, struct opd_tree *tree,
			  const struct opd_stack *stack, enum opd_cut *cut)
{
	bool full = stacks->nodes + stack->count >= stacks->room &&
		    stack->count > 1;
	size_t before = tree->nodes.count;

	*cut = full ? OPD_CUT_LIMIT : stack->cut;

	uint32_t node = opd_tree_add(tree, stack->frames,
				     full ? 1 : stack->count, *cut);
	stacks->nodes += tree->nodes.count - before;
	return node;
}

bool opd_stacks_add(struct opd_stacks *stacks, struct opd_image *image,
		    const struct opd_sample *sample, enum opd_cut *cut)
{
	/* A session has one tree for a program, even if its file is touched. */
	const uint64_t key = image->likeness;
	struct application *application = op_map_ensure(
		&stacks->applications, &key, sizeof(key), sizeof(*application));
	if (!application)
		return false;
	if (!application->image)
		application->image = opd_image_hold(image);

	uint32_t node =
		find_node(stacks, &application->tree, sample->stack, cut);
	return node && count_node(stacks, application, sample, node);
}

bool opd_stacks_are_crowded(const struct opd_stacks *stacks)
{
	return stacks->nodes > stacks->room / 4 * 3;
}

struct flush {
	struct odb_writer *writer;
	const struct odb_event *events;
	struct opd_span span;
	uint64_t ahead_ns; /* the wall clock less CLOCK_MONOTONIC */
};

static struct opd_span span_of(const struct flush *flush,
			       const struct group *group)
{
	if (group->dates.end_ms)
		return group->dates;

	uint64_t start = (group->key.start_ns + flush->ahead_ns) / OP_NS_PER_MS;
	uint64_t end = (group->key.end_ns + flush->ahead_ns) / OP_NS_PER_MS;
	start = OP_MAX(OP_MIN(start, flush->span.end_ms - 1),
		       flush->span.start_ms);
	end = OP_MIN(OP_MAX(end, start + 1), flush->span.end_ms);
	return (struct opd_span){ start, end };
}

static struct op_error *store_application(const struct flush *flush,
					  struct application *application,
					  unsigned int separate)
{
	struct odb_image *record = &application->image->record;

	OP_TRY(odb_put_image(flush->writer, record));
	if (record->id != application->stored_id)
		application->tree.stored = 0;
	application->stored_id = record->id;
	OP_TRY(opd_tree_store(&application->tree, flush->writer, record->id));
	op_map_for_each(entry, &application->groups) {
		const struct group *group = entry->value;
		struct odb_event event = flush->events[group->key.event];
		OP_TRY(odb_put_event(flush->writer, &event));

		const struct opd_span span = span_of(flush, group);
		const struct odb_counts what = {
			.kind = ODB_STACKS,
			.start_ms = span.start_ms,
			.end_ms = span.end_ms,
			.separate = separate,
			.event = event.id,
			.application = record->id,
			.thread = &group->key.thread->record,
			.cpu = group->key.cpu,
		};
		OP_TRY(odb_put_counts(flush->writer, &what, &group->tally));
	}
	return NULL;
}

struct op_error *opd_stacks_store(struct opd_stacks *stacks,
				  struct odb_writer *writer,
				  const struct odb_event *events,
				  uint64_t start_ms, uint64_t end_ms)
{
	const struct flush flush = {
		.writer = writer,
		.events = events,
		.span = { start_ms, end_ms },
		.ahead_ns = op_clock_ns(CLOCK_REALTIME) - op_monotonic_ns(),
	};

	op_map_for_each(entry, &stacks->applications) {
		struct application *application = entry->value;

		if (application->groups.count)
			OP_TRY(store_application(&flush, application,
						 stacks->separate));
	}
	return NULL;
}

static void free_group(void *group)
{
	op_tally_release(&((struct group *)group)->tally);
	free(group);
}

static void drop(struct opd_stacks *stacks, struct application *application)
{
	const uint64_t key = application->image->likeness;

	op_map_remove(&stacks->applications, &key, sizeof(key));
	stacks->nodes -= application->tree.nodes.count;
	op_map_release(&application->groups, free_group);
	opd_tree_release(&application->tree);
	opd_image_put(application->image);
	free(application);
}

static struct application *largest(const struct opd_stacks *stacks)
{
	struct application *best = NULL;

	op_map_for_each(entry, &stacks->applications) {
		struct application *each = entry->value;

		if (!best || each->tree.nodes.count > best->tree.nodes.count)
			best = each;
	}
	return best;
}

/* If only its tree remembers a program, that would just hold up its copy. */
static bool has_ended(const struct application *application)
{
	const struct opd_image *image = application->image;
	bool in_frames =
		op_tally_get(&application->tree.numbers, (uintptr_t)image);

	return application->idle_flushes &&
	       opd_image_is_left_to(image, 1 + in_frames);
}

void opd_stacks_clear(struct opd_stacks *stacks)
{
	op_map_for_each(entry, &stacks->applications) {
		struct application *each = entry->value;

		each->idle_flushes =
			each->groups.count ? 0 : each->idle_flushes + 1;
		each->latest = NULL;
		op_map_release(&each->groups, free_group);
		if (each->idle_flushes >= IDLE_FLUSHES_MAX || has_ended(each) ||
		    each->tree.images.count > IMAGES_MAX || !each->tree.stored)
			drop(stacks, each);
	}
	while (stacks->nodes > stacks->room / 2)
		drop(stacks, largest(stacks));
}

void opd_stacks_restart(struct opd_stacks *stacks)
{
	op_map_for_each(entry, &stacks->applications) {
		struct application *each = entry->value;

		each->tree.stored = 0;
		if (!each->groups.count)
			drop(stacks, each);
	}
}

void opd_stacks_release(struct opd_stacks *stacks)
{
	op_map_for_each(entry, &stacks->applications)
		drop(stacks, entry->value);
	op_map_release(&stacks->applications, NULL);
}
