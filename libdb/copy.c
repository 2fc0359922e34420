/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "libdb/copy.h"

#include "libutil/map.h"

/* The tree that an application's stacks now go to. */
struct tree {
	uint64_t source; /* the number of the tree that it is a part of */
	struct op_tally nodes; /* the new number of each node, by its old one */
};

struct parts {
	uint64_t copied, left_behind;
};

struct copier {
	struct odb_session *from;
	struct odb_writer *to;
	const struct odb_copy_filter *filter;
	struct op_tally ids; /* new ones, by the old record's address */
	struct op_map trees; /* by the application's new id */
	struct op_map processes; /* those that have a wanted sample, as keys */
	struct parts samples, waits; /* waits in microseconds */
};

static uint64_t known_id(const struct copier *copier, const void *record)
{
	return op_tally_get(&copier->ids, (uintptr_t)record);
}

static struct op_error *note_id(struct copier *copier, const void *record,
				uint64_t id)
{
	return op_tally_add(&copier->ids, (uintptr_t)record, id) ?
		       NULL :
		       op_error_nomem();
}

static struct op_error *put_image(struct copier *copier,
				  const struct odb_image *image, uint64_t *id)
{
	const struct odb_copy_filter *filter = copier->filter;

	*id = image ? known_id(copier, image) : 0;
	if (*id || !image)
		return NULL;

	struct odb_image copy = *image;
	if (filter->edit)
		OP_TRY(filter->edit(filter->context, image, &copy));
	OP_TRY(odb_put_image(copier->to, &copy));
	*id = copy.id;
	return note_id(copier, image, copy.id);
}

static struct op_error *put_event(struct copier *copier,
				  const struct odb_event *event, uint64_t *id)
{
	struct odb_event copy = *event;

	*id = known_id(copier, event);
	if (*id)
		return NULL;
	OP_TRY(odb_put_event(copier->to, &copy));
	*id = copy.id;
	return note_id(copier, event, copy.id);
}

static struct op_error *put_thread(struct copier *copier,
				   const struct odb_thread *thread,
				   struct odb_thread *copy)
{
	*copy = *thread;
	copy->id = known_id(copier, thread);
	if (copy->id)
		return NULL;
	OP_TRY(odb_put_thread(copier->to, copy));
	return note_id(copier, thread, copy->id);
}

static struct op_error *put_counts(struct copier *copier,
				   const struct odb_group *group,
				   const struct op_tally *tally)
{
	struct odb_thread thread;
	struct odb_counts counts = { .kind = group->kind,
				     .start_ms = group->start_ms,
				     .end_ms = group->end_ms,
				     .separate = group->separate,
				     .thread = group->thread ? &thread : NULL,
				     .cpu = group->cpu };

	if (group->kind != ODB_STACKS)
		OP_TRY(put_image(copier, group->image, &counts.image));
	OP_TRY(put_image(copier, group->callee, &counts.callee));
	OP_TRY(put_image(copier, group->application, &counts.application));
	OP_TRY(put_event(copier, group->event, &counts.event));
	if (group->thread)
		OP_TRY(put_thread(copier, group->thread, &thread));
	return odb_put_counts(copier->to, &counts, tally);
}

static bool wants(const struct copier *copier, const struct odb_group *group)
{
	const struct odb_copy_filter *filter = copier->filter;

	return odb_session_covers(copier->from, group) &&
	       (!filter->wants || filter->wants(filter->context, group));
}

static struct op_error *place(const struct copier *copier,
			      const struct odb_image *image, uint64_t *offset,
			      bool after_call)
{
	const struct odb_copy_filter *filter = copier->filter;

	return filter->place ? filter->place(filter->context, image, offset,
					     after_call) :
			       NULL;
}

/* Either end of an arc may or may not be a return address. */
static struct op_error *place_arc(const struct copier *copier,
				  const struct odb_group *group, uint64_t *key)
{
	uint64_t caller = *key >> 32, callee = (uint32_t)*key;

	for (int after_call = 0; after_call <= 1; after_call++) {
		OP_TRY(place(copier, group->image, &caller, after_call));
		OP_TRY(place(copier, group->callee, &callee, after_call));
	}
	*key = caller << 32 | callee;
	return NULL;
}

static struct op_error *put_frame(struct copier *copier, uint64_t application,
				  struct tree *tree, uint32_t node,
				  struct odb_frame frame)
{
	uint32_t number = tree->nodes.count + 1;

	frame.parent = op_tally_get(&tree->nodes, frame.parent);
	if (frame.image) {
		const struct odb_image *image =
			odb_session_image(copier->from, frame.image);

		OP_TRY(place(copier, image, &frame.offset,
			     frame.kind == ODB_FRAME_RETURN));
		OP_TRY(put_image(copier, image, &frame.image));
	}
	OP_TRY(odb_put_frames(copier->to, application, number, &frame, 1));
	return op_tally_add(&tree->nodes, node, number) ? NULL :
							  op_error_nomem();
}

/* Put the frames that lead to *@node, and give it its new number. */
static struct op_error *put_stack(struct copier *copier,
				  const struct odb_group *group, uint64_t *node)
{
	uint64_t application = 0;
	OP_TRY(put_image(copier, group->application, &application));

	struct tree *tree = op_map_ensure(&copier->trees, &application,
					  sizeof(application), sizeof(*tree));
	if (!tree)
		return op_error_nomem();
	if (tree->source != group->tree)
		op_tally_release(&tree->nodes);
	tree->source = group->tree;

	OP_AUTO(op_vec_release) OP_VEC(uint32_t) missing = { 0 };
	for (uint32_t at = *node; at && !op_tally_get(&tree->nodes, at);
	     at = group->frames[at - 1].parent)
		if (!op_vec_push(&missing, at))
			return op_error_nomem();
	while (missing.count) {
		uint32_t at = missing.at[--missing.count];

		OP_TRY(put_frame(copier, application, tree, at,
				 group->frames[at - 1]));
	}
	*node = op_tally_get(&tree->nodes, *node);
	return NULL;
}

static bool wants_stack(const struct copier *copier, struct odb_group group,
			uint64_t node)
{
	const struct odb_frame *inner = NULL;

	do {
		const struct odb_frame *frame = &group.frames[node - 1];

		if (frame->kind != ODB_FRAME_CUT &&
		    (!inner || inner->image != frame->image)) {
			group.image =
				odb_session_image(copier->from, frame->image);
			if (wants(copier, &group))
				return true;
		}
		inner = frame;
		node = frame->parent;
	} while (node && copier->filter->any_frame);
	return false;
}

static struct op_error *copy_group(void *context, struct odb_group *group)
{
	struct copier *copier = context;
	OP_AUTO(op_tally_release) struct op_tally tally = { 0 };
	bool stacks = group->kind == ODB_STACKS;
	bool wanted = stacks || wants(copier, group);
	struct parts *parts = odb_event_is_wait(group->event) ?
				      &copier->waits :
				      &copier->samples;
	uint64_t *sum = wanted ? &parts->copied : &parts->left_behind;

	for (struct op_count count; odb_group_next(group, &count);) {
		if (group->kind == ODB_SAMPLES)
			*sum = op_add_saturating(*sum, count.count);
		if (stacks ? !wants_stack(copier, *group, count.key) : !wanted)
			continue;
		if (stacks)
			OP_TRY(put_stack(copier, group, &count.key));
		else if (group->kind == ODB_ARCS)
			OP_TRY(place_arc(copier, group, &count.key));
		else
			OP_TRY(place(copier, group->image, &count.key, false));
		if (!op_tally_add(&tally, count.key, count.count))
			return op_error_nomem();
	}
	return tally.count ? put_counts(copier, group, &tally) : NULL;
}

static struct op_error *note_process(void *context, struct odb_group *group)
{
	struct copier *copier = context;
	if (!group->thread || !odb_thread_has_process(group->thread) ||
	    !wants(copier, group))
		return NULL;

	const uint64_t key[] = { group->thread->tgid,
				 group->thread->process_start_ms };
	return op_map_put(&copier->processes, key, sizeof(key), copier) ?
		       NULL :
		       op_error_nomem();
}

/* A process may have its arguments from a thread that has no sample. */
static struct op_error *copy_arguments(struct copier *copier)
{
	const struct odb_scan scan = { .kinds = 1 << ODB_SAMPLES,
				       .visit = note_process,
				       .context = copier };

	OP_TRY(odb_session_scan(copier->from, &scan));
	op_vec_for_each(at, &odb_session_tables(copier->from)->threads) {
		const uint64_t key[] = { (*at)->tgid, (*at)->process_start_ms };
		struct odb_thread copy;

		if ((*at)->arguments &&
		    op_map_get(&copier->processes, key, sizeof(key)))
			OP_TRY(put_thread(copier, *at, &copy));
	}
	return NULL;
}

static struct op_error *copy_tables(const struct odb_tables *tables,
				    struct odb_writer *to)
{
	op_vec_for_each(interval, &tables->intervals) {
		struct odb_interval copy = **interval;

		copy.id = 0;
		OP_TRY(odb_put_interval(to, &copy));
	}
	op_vec_for_each(label, &tables->labels)
		OP_TRY(odb_put_label(to, *label));
	op_vec_for_each(mark, &tables->marks)
		OP_TRY(odb_put_mark(to, *mark));
	return NULL;
}

static void free_tree(void *tree)
{
	op_tally_release(&((struct tree *)tree)->nodes);
	free(tree);
}

static void lose(struct odb_ledger *ledger, enum odb_loss cause, uint64_t count)
{
	ledger->stored -= count;
	ledger->lost[cause] += count;
}

static struct odb_ledger ledger_of_copy(const struct copier *copier)
{
	struct odb_ledger ledger = odb_session_tables(copier->from)->ledger;
	struct parts samples = copier->samples, waits = copier->waits;
	uint64_t time = op_add_saturating(waits.copied, waits.left_behind);

	lose(&ledger, ODB_LOSS_FILTERED,
	     OP_MIN(samples.left_behind, ledger.stored));

	uint64_t rest = ledger.stored - OP_MIN(samples.copied, ledger.stored);
	/*
	 * The rest are waits, of which only the time is stored. Without those
	 * they were damaged, which in a sound copy only the ledger can tell.
	 */
	if (time)
		lose(&ledger, ODB_LOSS_FILTERED,
		     (unsigned __int128)rest * waits.left_behind / time);
	else
		lose(&ledger, ODB_LOSS_OTHER, rest);
	return ledger;
}

struct op_error *odb_session_copy(struct odb_session *from,
				  struct odb_writer *to,
				  const struct odb_copy_filter *filter)
{
	struct copier copier = { .from = from, .to = to, .filter = filter };
	const struct odb_scan scan = {
		.kinds = 1 << ODB_SAMPLES | 1 << ODB_STACKS | 1 << ODB_ARCS,
		.whole = true,
		.visit = copy_group,
		.context = &copier,
	};
	struct op_error *err = copy_arguments(&copier) ?:
				       odb_session_scan(from, &scan);

	op_map_release(&copier.processes, NULL);
	op_tally_release(&copier.ids);
	op_map_release(&copier.trees, free_tree);
	OP_TRY(err);
	OP_TRY(copy_tables(odb_session_tables(from), to));

	struct odb_ledger ledger = ledger_of_copy(&copier);
	return odb_writer_commit(to, &ledger);
}
