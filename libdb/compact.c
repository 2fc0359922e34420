/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "libdb/compact.h"

#include <errno.h>
#include <string.h>

#include "libdb/fields.h"
#include "libdb/merge/merge.h"
#include "libdb/plan.h"
#include "libdb/writer_state.h"

struct odb_step {
	struct odb_plan plan;
	struct odb_segment whole; /* its segments, taken as one */
	struct odb_merge merge;
	bool committed;
};

uint64_t odb_writer_bytes(const struct odb_writer *writer)
{
	uint64_t bytes = 0;

	op_vec_for_each(file, &writer->commit.files)
		bytes = op_add_saturating(bytes, odb_file_bytes(*file));
	return bytes;
}

bool odb_cut_is_due(const struct odb_writer *writer,
		    const struct odb_limits *limits, uint64_t now_ms)
{
	return odb_plan_cuts(&writer->commit, limits, now_ms);
}

/* If the commit fails, the next one publishes the cut. */
struct op_error *odb_writer_cut(struct odb_writer *writer)
{
	if (!odb_segments_cut(&writer->commit))
		return op_error_nomem();
	odb_placement_release(&writer->placement);
	odb_batch_release(&writer->batch);
	if (!odb_registry_cut(&writer->registry))
		return op_error_nomem();
	return odb_writer_commit(writer, &(struct odb_ledger){ 0 });
}

/* The step gets copies, since the writer goes on. False without memory. */
static bool take_inputs(struct odb_step *step, const struct odb_commit *commit)
{
	const struct odb_plan *plan = &step->plan;
	struct odb_commit *inputs = &step->merge.inputs;
	struct odb_file span = { 0 };

	for (size_t i = plan->first; i < plan->end; i++) {
		const struct odb_segment *segment = &commit->segments.at[i];

		if (!op_vec_push(&inputs->segments, *segment))
			return false;
		if (segment->end_ms)
			odb_file_widen(&span, segment->start_ms,
				       segment->end_ms);
		odb_ledger_add(&step->whole.held, &segment->held);
		step->whole.last = segment->last;
	}
	step->whole.level = plan->level;
	step->whole.start_ms = span.start_ms;
	step->whole.end_ms = span.end_ms;
	op_vec_for_each(file, &commit->files) {
		size_t index = odb_segment_of(commit, *file);

		if (index >= plan->first && index < plan->end &&
		    !odb_commit_add_file(inputs, *file))
			return false;
	}
	return true;
}

struct op_error *odb_step_plan(struct odb_writer *writer,
			       const struct odb_limits *limits, uint64_t now_ms,
			       struct odb_step **ret)
{
	struct odb_commit *commit = &writer->commit;
	struct odb_plan plan;

	*ret = NULL;
	if (!odb_plan_make(commit, limits, now_ms, &plan))
		return op_error_nomem();
	if (plan.first == plan.end)
		return NULL;

	OP_AUTO(odb_step_end) struct odb_step *step = calloc(1, sizeof(*step));
	if (!step)
		return op_error_nomem();
	step->plan = plan;
	step->merge.level = plan.level;
	if (!take_inputs(step, commit))
		return op_error_nomem();

	const struct odb_range range = {
		plan.first ? commit->segments.at[plan.first - 1].last + 1 : 1,
		step->whole.last, commit->state.next_serial
	};
	commit->state.next_serial += ODB_DRAFT_FILES;
	if (!odb_drafts_init(&step->merge.draft, writer->folder, range,
			     writer->durable))
		return op_error_nomem();
	*ret = OP_MOVE(step);
	return NULL;
}

bool odb_step_expires(const struct odb_step *step)
{
	return step->plan.drop;
}

struct op_error *odb_step_run(struct odb_step *step)
{
	return step->plan.drop ? NULL : odb_merge_run(&step->merge);
}

void odb_step_cancel(struct odb_step *step)
{
	atomic_store(&step->merge.cancelled, true);
}

/* A commit that borrows its records. */
struct successor {
	struct odb_commit next;
	OP_VEC(struct odb_file *) added, removed;
};

static void release_successor(struct successor *s)
{
	op_vec_release(&s->next.files);
	op_vec_release(&s->next.segments);
	op_vec_for_each(file, &s->added)
		free(*file);
	op_vec_release(&s->added);
	op_vec_release(&s->removed);
}
OP_DEFINE_AUTO_VALUE(struct successor, release_successor)

static bool add_results(struct successor *s, const struct odb_drafts *draft)
{
	for (size_t i = 0; i < ODB_DRAFT_FILES; i++) {
		if (!draft->files[i].length)
			continue;

		OP_AUTO(free)
		void *copy = odb_record_copy(ODB_KIND_FILES, &draft->files[i]);
		if (!copy || !op_vec_push(&s->next.files, copy) ||
		    !op_vec_push(&s->added, OP_MOVE(copy)))
			return false;
	}
	return true;
}

/* Files stay in the order of their segments, so later records prevail. */
static bool replace_files(struct successor *s, const struct odb_commit *commit,
			  const struct odb_step *step)
{
	op_vec_for_each(file, &commit->files)
		if (odb_segment_of(commit, *file) < step->plan.first &&
		    !op_vec_push(&s->next.files, *file))
			return false;
	if (!add_results(s, &step->merge.draft))
		return false;
	op_vec_for_each(file, &commit->files) {
		size_t index = odb_segment_of(commit, *file);

		if (index >= step->plan.end ?
			    !op_vec_push(&s->next.files, *file) :
			    index >= step->plan.first &&
				    !op_vec_push(&s->removed, *file))
			return false;
	}
	return true;
}

static bool replace_segments(struct successor *s,
			     const struct odb_commit *commit,
			     const struct odb_step *step)
{
	const struct odb_plan *plan = &step->plan;

	for (size_t i = 0; i < commit->segments.count; i++) {
		bool stays = i < plan->first || i >= plan->end;

		if ((stays || (i == plan->first && !plan->drop)) &&
		    !op_vec_push(&s->next.segments,
				 stays ? commit->segments.at[i] : step->whole))
			return false;
	}
	return true;
}

static void expire(struct odb_commit *commit, const struct odb_step *step)
{
	const struct odb_segment *segment = &step->whole;
	uint64_t *expired = &commit->ledger.lost[ODB_LOSS_EXPIRED];
	struct odb_queue *queue = &commit->state.queue;

	op_vec_for_each(part, &step->merge.inputs.segments)
		if (part->last > queue->pushed)
			queue->missed = op_add_saturating(queue->missed,
							  part->held.stored);
	*expired = op_add_saturating(
		*expired, odb_ledger_withdraw(&commit->ledger, &segment->held));
	commit->state.expired_ms =
		OP_MAX(commit->state.expired_ms, segment->end_ms);
}

struct op_error *odb_step_commit(struct odb_writer *writer,
				 struct odb_step *step)
{
	struct odb_commit *commit = &writer->commit;
	OP_AUTO(release_successor)
	struct successor s = { .next = { .ledger = commit->ledger,
					 .interval = commit->interval,
					 .state = commit->state } };

	if (step->merge.unsound) {
		commit->segments.at[step->plan.first + step->merge.unsound - 1]
			.level = ODB_LEVEL_FINAL;
		return odb_commit_write(&writer->folder, commit,
					writer->durable);
	}
	if (!step->plan.drop && !step->merge.draft.finished)
		return op_error_new(
			EINVAL, NULL,
			"a step that has not run cannot be committed");
	if (!replace_files(&s, commit, step) ||
	    !replace_segments(&s, commit, step))
		return op_error_nomem();
	if (step->plan.drop)
		expire(&s.next, step);
	OP_TRY(odb_commit_write(&writer->folder, &s.next, writer->durable));

	const struct odb_commit before = *commit;
	*commit = s.next;
	s.next = before;
	s.added.count = 0;
	op_vec_for_each(file, &s.removed)
		free(*file);
	step->committed = true;
	return NULL;
}

void odb_step_end(struct odb_step *step)
{
	if (!step)
		return;

	struct odb_merge *merge = &step->merge;
	if (step->committed)
		op_vec_for_each(file, &merge->inputs.files)
			odb_folder_discard(&merge->draft.folder, (*file)->name);
	else
		odb_drafts_discard(&merge->draft);
	odb_drafts_release(&merge->draft);
	odb_grid_release(&merge->grid);
	odb_commit_release(&merge->inputs);
	free(step);
}

struct op_error *odb_writer_tidy(struct odb_writer *writer,
				 const struct odb_limits *limits,
				 uint64_t now_ms)
{
	for (;;) {
		OP_AUTO(odb_step_end) struct odb_step *step = NULL;

		OP_TRY(odb_step_plan(writer, limits, now_ms, &step));
		if (!step)
			return NULL;
		OP_TRY(odb_step_run(step));
		OP_TRY(odb_step_commit(writer, step));
	}
}
