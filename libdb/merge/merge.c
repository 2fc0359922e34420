/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "libdb/merge/merge.h"

#include <errno.h>

#include "libdb/fields.h"
#include "libdb/merge/forest.h"
#include "libdb/merge/roster.h"
#include "libdb/plan.h"
#include "libdb/reader.h"

/*
 * With so much in memory, it is written out. That costs only space, since
 * counts with one key add up across groups.
 */
#define ENTRIES_MAX (1 << 20)
#define NODES_MAX (1 << 18)
#define ENTRIES_PER_GROUP 8 /* what an empty one takes */
/* Where each image is met only once, there is no need to wait for that. */
#define ENTRIES_EARLY (1 << 16)
#define WRITE_BYTES (1 << 18)

/* It has no padding. */
struct key {
	struct odb_counts_head head;
	uint64_t kind, event, application, thread, cpu;
};

struct sum {
	struct key key;
	struct op_tally tally;
	/* Instead of that, while it has only one group: that, in its input. */
	struct odb_entries lone;
};

struct input {
	struct odb_session *session;
	struct odb_flushes flushes;
	struct op_warnings warnings;
	bool unsound;
};

struct merger {
	struct odb_merge *merge;
	struct input *inputs, *input;
	size_t input_count;
	struct odb_roster roster;
	struct odb_forest forest;
	struct op_map sums;
	size_t entries;
	uint64_t image; /* of the last group */
	bool early;
	struct odb_bytes out;
};

static void free_sum(void *sum)
{
	op_tally_release(&((struct sum *)sum)->tally);
	free(sum);
}

static void release_merger(struct merger *m)
{
	odb_roster_release(&m->roster);
	odb_forest_release(&m->forest);
	op_map_release(&m->sums, free_sum);
	odb_bytes_release(&m->out);
	for (size_t i = 0; i < m->input_count; i++) {
		odb_session_close(m->inputs[i].session);
		op_vec_release(&m->inputs[i].flushes);
	}
	free(m->inputs);
}
OP_DEFINE_AUTO_VALUE(struct merger, release_merger)

static struct op_error *check_cancelled(const struct merger *m)
{
	return atomic_load(&m->merge->cancelled) ?
		       op_error_new(ECANCELED, NULL, "compaction was stopped") :
		       NULL;
}

static void note_damage(void *unsound, const struct op_error *warning)
{
	(void)warning;
	*(bool *)unsound = true;
}

static struct op_error *open_input(struct odb_merge *merge, size_t index,
				   struct input *input)
{
	struct odb_session *session = input->session =
		calloc(1, sizeof(*session));
	if (!session)
		return op_error_nomem();

	input->warnings = (struct op_warnings){ note_damage, &input->unsound };
	session->warnings = &input->warnings;
	op_vec_for_each(file, &merge->inputs.files)
		if (odb_segment_of(&merge->inputs, *file) == index &&
		    !odb_commit_add_file(&session->snapshot.commit, *file))
			return op_error_nomem();
	OP_TRY(odb_snapshot_map(&merge->draft.folder, &session->snapshot));
	op_vec_for_each(mapped, &session->snapshot.files)
		input->unsound |= odb_header_is_later(mapped->bytes);
	return odb_session_load(session);
}

static struct op_error *survey_group(void *context, struct odb_group *group)
{
	struct merger *m = context;

	if ((!odb_group_follows(group) &&
	     !odb_flushes_add(&m->input->flushes, group)) ||
	    !odb_roster_note(&m->roster, group))
		return op_error_nomem();
	return check_cancelled(m);
}

static struct op_error *survey_input(struct merger *m)
{
	const struct odb_tables *tables = odb_session_tables(m->input->session);
	const struct odb_scan scan = { .kinds = 1 << ODB_SAMPLES,
				       .visit = survey_group,
				       .context = m };

	if (!odb_grid_add_marks(&m->merge->grid, tables) ||
	    !odb_roster_add(&m->roster, tables))
		return op_error_nomem();
	return odb_session_scan(m->input->session, &scan);
}

/* Find the spans and the threads that the counts will have. */
static struct op_error *survey(struct merger *m)
{
	struct odb_merge *merge = m->merge;

	for (size_t i = 0; i < m->input_count; i++) {
		m->input = &m->inputs[i];
		OP_TRY(open_input(merge, i, m->input));
		OP_TRY(survey_input(m));
	}
	merge->grid.grain_ms = merge->level >= ODB_LEVEL_HOURS ? ODB_HOUR_MS :
								 ODB_MINUTE_MS;
	for (size_t i = 0; i < m->input_count; i++)
		if (!odb_grid_place(&merge->grid, &m->inputs[i].flushes))
			return op_error_nomem();

	bool merge_threads = merge->level == ODB_LEVEL_NAMES ||
			     merge->level == ODB_LEVEL_HOURS;
	return odb_roster_settle(&m->roster, &merge->grid, merge_threads) ?
		       NULL :
		       op_error_nomem();
}

/* Add the latest record of each id, or for labels, of each key. */
static void add_latest(struct merger *m, enum odb_kind kind)
{
	OP_AUTO(odb_bytes_release) struct odb_bytes list = { 0 };
	struct op_map latest = { 0 };

	for (size_t i = 0; i < m->input_count; i++)
		op_map_for_each(entry,
				&m->inputs[i].session->catalog.records[kind])
			list.failed |= !op_map_put(&latest, entry->key,
						   entry->key_size,
						   entry->value);
	op_map_for_each(entry, &latest)
		odb_record_add(&list, kind, entry->value);
	op_map_release(&latest, NULL);
	odb_records_add_blocks(&m->out, kind, &list);
}

static struct op_error *write_records(struct merger *m)
{
	struct odb_drafts *draft = &m->merge->draft;
	OP_AUTO(odb_bytes_release) struct odb_bytes arguments = { 0 };

	add_latest(m, ODB_KIND_IMAGES);
	add_latest(m, ODB_KIND_EVENTS);

	/* The samples repeat these, in case the tables are lost. */
	struct odb_bytes repeated = m->out;
	OP_TRY(odb_drafts_write(draft, ODB_ROLE_SAMPLES, &repeated));
	add_latest(m, ODB_KIND_INTERVALS);
	add_latest(m, ODB_KIND_LABELS);
	for (size_t i = 0; i < m->input_count; i++)
		op_vec_for_each(
			mark, &odb_session_tables(m->inputs[i].session)->marks)
			odb_record_add_block(&m->out, ODB_KIND_MARKS, *mark);
	odb_roster_write(&m->roster, &m->out, &arguments);
	OP_TRY(odb_drafts_write(draft, ODB_ROLE_TABLES, &m->out));
	return odb_drafts_write(draft, ODB_ROLE_ARGUMENTS, &arguments);
}

/* 0 if the two share a block. */
static int compare_blocks(const struct key *a, const struct key *b)
{
	return OP_COMPARE(a->kind, b->kind)			      ?:
		       OP_COMPARE(a->head.start_ms, b->head.start_ms) ?:
		       memcmp(&a->head, &b->head, sizeof(a->head));
}

static int compare_sums(const void *left, const void *right)
{
	const struct key *a = &(*(struct sum *const *)left)->key;
	const struct key *b = &(*(struct sum *const *)right)->key;

	return compare_blocks(a, b) ?: memcmp(a, b, sizeof(*a));
}

/* Add the block that begins with *@at, and return what follows it. */
static struct sum **add_block(struct odb_bytes *out, struct sum **at,
			      struct sum **end)
{
	const struct key *first = &(*at)->key;
	size_t begun = odb_block_begin(out);

	odb_counts_head_add(out, &first->head);
	for (; at < end && !compare_blocks(first, &(*at)->key) &&
	       out->count - begun < WRITE_BYTES;
	     at++) {
		const struct key *key = &(*at)->key;
		const struct odb_group_head head = { key->event,
						     key->application,
						     key->thread, key->cpu };

		if ((*at)->lone.size)
			odb_group_add_coded(out, &head, &(*at)->lone);
		else
			odb_group_add(out, &head, &(*at)->tally);
	}
	odb_block_end(out, begun, odb_kind_of_counts(first->kind));
	return at;
}

static struct op_error *write_sums(struct merger *m)
{
	struct odb_drafts *draft = &m->merge->draft;
	OP_AUTO(op_vec_release) OP_VEC(struct sum *) sums = { 0 };

	odb_forest_write(&m->forest, &m->out);
	OP_TRY(odb_drafts_write(draft, ODB_ROLE_STACKS, &m->out));
	op_map_for_each(entry, &m->sums)
		if (!op_vec_push(&sums, entry->value))
			return op_error_nomem();
	op_vec_sort(&sums, compare_sums);
	for (struct sum **at = sums.at; at && at < sums.at + sums.count;) {
		const struct key *key = &(*at)->key;
		enum odb_role role = key->kind == ODB_STACKS ? ODB_ROLE_STACKS :
							       ODB_ROLE_SAMPLES;

		odb_file_widen(odb_drafts_file(draft, role), key->head.start_ms,
			       key->head.end_ms);
		at = add_block(&m->out, at, sums.at + sums.count);
		if (m->out.count >= WRITE_BYTES || at == sums.at + sums.count ||
		    (*at)->key.kind != key->kind)
			OP_TRY(odb_drafts_write(draft, role, &m->out));
	}
	op_map_release(&m->sums, free_sum);
	m->entries = 0;
	if (m->forest.nodes >= NODES_MAX)
		odb_forest_release(&m->forest);
	return NULL;
}

static bool is_empty(const struct sum *sum)
{
	return !sum->tally.count && !sum->lone.size;
}

/* NULL without memory. */
static struct sum *sum_of(struct merger *m, const struct key *key)
{
	struct sum *sum =
		op_map_ensure(&m->sums, key, sizeof(*key), sizeof(*sum));

	if (sum && is_empty(sum)) {
		sum->key = *key;
		m->entries += ENTRIES_PER_GROUP;
	}
	return sum;
}

/* *@sum is that of the last call, or NULL. False without memory. */
static bool add_count(struct merger *m, struct sum **sum, const struct key *key,
		      struct op_count count)
{
	*sum = *sum ?: sum_of(m, key);
	if (!*sum)
		return false;

	struct op_tally *tally = &(*sum)->tally;
	size_t before = tally->count;
	bool ok = op_tally_add(tally, count.key, count.count);
	m->entries += tally->count - before;
	return ok;
}

/* A group that meets no other is never decoded. False without memory. */
static bool add_entries(struct merger *m, const struct key *key,
			struct odb_entries entries)
{
	struct odb_entries probe = entries;
	if (!odb_entries_next(&probe, &(struct op_count){ 0 }))
		return true;

	struct sum *sum = sum_of(m, key);
	if (!sum)
		return false;
	if (is_empty(sum)) {
		sum->lone = entries;
		return true;
	}

	size_t before = sum->tally.count;
	bool ok = odb_entries_tally(sum->lone, &sum->tally) &&
		  odb_entries_tally(entries, &sum->tally);
	sum->lone.size = 0;
	m->entries += sum->tally.count - before;
	return ok;
}

/* Only its own span can name generated code, so that stays as it is. */
static bool add_group(struct merger *m, struct odb_group *group)
{
	const struct odb_span span = odb_grid_span(&m->input->flushes, group);
	struct key coarse = {
		.head = { span.start_ms, span.end_ms, group->separate, group->image->id,
			  group->callee ? group->callee->id : 0 },
		.kind = group->kind,
		.event = group->event->id,
		.application = group->application->id,
		.thread = odb_roster_id(&m->roster, group->thread),
		.cpu = group->cpu,
	}, fine = coarse;
	struct sum *sums[2] = { 0 };

	fine.head.start_ms = group->start_ms;
	fine.head.end_ms = group->end_ms;
	if (group->kind != ODB_STACKS)
		return add_entries(m,
				   odb_group_follows(group) ? &fine : &coarse,
				   group->entries);
	for (struct op_count count; odb_group_next(group, &count);) {
		struct odb_stack stack;

		if (!odb_forest_graft(&m->forest, m->input->session, group,
				      count.key, &stack))
			return false;
		coarse.head.callee = fine.head.callee = stack.tree;
		count.key = stack.node;
		if (!add_count(m, &sums[stack.generated],
			       stack.generated ? &fine : &coarse, count))
			return false;
	}
	return true;
}

static struct op_error *merge_group(void *context, struct odb_group *group)
{
	struct merger *m = context;
	bool early = m->early && group->image->id != m->image;

	if (m->entries >= (early ? ENTRIES_EARLY : ENTRIES_MAX) ||
	    m->forest.nodes >= NODES_MAX)
		OP_TRY(write_sums(m));
	m->image = group->image->id;
	return add_group(m, group) ? check_cancelled(m) : op_error_nomem();
}

/* Flat samples come first, so that they do not share memory with stacks. */
static struct op_error *merge_counts(struct merger *m, unsigned int kinds)
{
	const struct odb_scan scan = { .kinds = kinds,
				       .visit = merge_group,
				       .context = m };

	for (size_t i = 0; i < m->input_count; i++) {
		m->input = &m->inputs[i];
		odb_forest_forget_source(&m->forest);
		OP_TRY(odb_session_scan(m->input->session, &scan));
	}
	return write_sums(m);
}

static bool find_unsound(const struct merger *m)
{
	for (size_t i = 0; i < m->input_count; i++)
		if (m->inputs[i].unsound)
			m->merge->unsound = i + 1;
	return m->merge->unsound;
}

struct op_error *odb_merge_run(struct odb_merge *merge)
{
	size_t count = merge->inputs.segments.count;
	OP_AUTO(release_merger)
	struct merger m = {
		.merge = merge,
		.inputs = calloc(count, sizeof(*m.inputs)),
		.early = merge->level == ODB_LEVEL_DAYS ||
			 (count == 1 &&
			  merge->inputs.segments.at[0].level == ODB_LEVEL_RAW),
	};
	if (!m.inputs)
		return op_error_nomem();

	m.input_count = count;
	OP_TRY(survey(&m));
	if (find_unsound(&m))
		return NULL;
	OP_TRY(write_records(&m));
	OP_TRY(merge_counts(&m, 1 << ODB_SAMPLES | 1 << ODB_ARCS));
	OP_TRY(merge_counts(&m, 1 << ODB_STACKS));
	return find_unsound(&m) ? NULL : odb_drafts_finish(&merge->draft);
}
