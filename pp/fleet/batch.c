/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/fleet/batch.h"

#include <errno.h>
#include <xxhash.h>

#include "libdb/queue.h"
#include "libop/settings.h"
#include "libutil/text.h"
#include "pp/model/load.h"
#include "pp/model/sleepers.h"

#define ROW_COUNTS_MAX 4096
#define ALL_LEVELS (PP_LEVEL_IMAGE | PP_LEVEL_FUNCTION | PP_LEVEL_STACK)

/* Whose counts share rows. It has no padding. */
struct owner {
	struct odb_span span;
	uint64_t series, levels;
};

/* The first id that cannot be made sets @failed, and the rest are of no use. */
struct builder {
	struct pp_batch *batch;
	struct pp_profile profile;
	struct odb_grid grid;
	struct odb_flushes flushes;
	struct op_tally ids; /* of images and symbols, by their addresses */
	struct op_map counts; /* struct op_tally of stacks, by owner */
	OP_VEC(uint64_t) path; /* functions, from the innermost */
	struct odb_bytes frames;
	bool failed;
};

static void free_tally(void *tally)
{
	op_tally_release(tally);
	free(tally);
}

static void release_builder(struct builder *b)
{
	/* The session is borrowed. */
	b->profile.sessions = (struct pp_sessions){ 0 };
	pp_profile_release(&b->profile);
	odb_grid_release(&b->grid);
	op_vec_release(&b->flushes);
	op_tally_release(&b->ids);
	op_map_release(&b->counts, free_tally);
	op_vec_release(&b->path);
	odb_bytes_release(&b->frames);
}
OP_DEFINE_AUTO_VALUE(struct builder, release_builder)

/* Add the row that begins with @entry, unless it is there, and give its id. */
static uint64_t enter(struct builder *b, enum pp_table_index table,
		      struct pp_entry *entry)
{
	struct pp_dictionary *dictionary = &b->batch->dictionaries[table];
	const struct pp_field *fields = pp_tables[table].fields;
	struct odb_bytes *rows = &dictionary->rows;
	size_t first = rows->count;

	pp_row_add(rows, fields + PP_ENTRY_FIELDS, entry);
	if (rows->failed) {
		b->failed = true;
		return 0;
	}
	entry->day = b->batch->row.day;
	entry->id = XXH3_64bits(rows->at + first, rows->count - first);
	rows->count = first;
	if (op_tally_get(&dictionary->ids, entry->id))
		return entry->id;
	pp_row_add(rows, fields, entry);
	b->failed |=
		rows->failed || !op_tally_add(&dictionary->ids, entry->id, 1) ||
		!op_vec_push(&dictionary->entries,
			     (struct pp_batch_entry){ entry->id, first,
						      rows->count - first });
	return entry->id;
}

static uint64_t remember(struct builder *b, const void *what, uint64_t id)
{
	b->failed |= !op_tally_add(&b->ids, (uintptr_t)what, id);
	return id;
}

/* Without its pid, generated code adds up across processes and hosts. */
static char *common_path(const struct odb_image *record)
{
	const char *pid = record->kind == ODB_IMAGE_ANONYMOUS ?
				  op_skip_prefix(record->path, "anon (tgid:") :
				  NULL;
	const char *rest = pid ? strchr(pid, ' ') : NULL;

	return rest ? op_format("anon (%s", rest + 1) : strdup(record->path);
}

static uint64_t image_id(struct builder *b, const struct pp_image *image)
{
	uint64_t known = op_tally_get(&b->ids, (uintptr_t)image);
	if (known)
		return known;

	const struct op_identity *identity = &image->record->identity;
	char build_id[2 * OP_BUILD_ID_MAX + 1], hash[2 * OP_HASH_SIZE + 1];
	OP_AUTO(free) char *path = common_path(image->record);
	struct pp_image_row row = { .kind = image->record->kind,
				    .path = path,
				    .size = identity->size,
				    .build_id = build_id,
				    .hash = hash };

	b->failed |= !path;
	op_hex(build_id, identity->build_id, identity->build_id_size);
	op_hex(hash, identity->hash, identity->size ? OP_HASH_SIZE : 0);
	return remember(b, image, enter(b, PP_IMAGES, &row.entry));
}

static uint64_t unnamed_id(struct builder *b, const struct pp_image *image)
{
	struct pp_function_row row = { .image = image_id(b, image) };

	return enter(b, PP_FUNCTIONS, &row.entry);
}

static uint64_t function_id(struct builder *b, const struct pp_frame *frame)
{
	const struct pp_image *image = frame->image;
	const struct pp_place *place = pp_frame_place(frame);
	const struct pp_symbol *symbol = &image->symbols.at[place->symbol];
	uint64_t known = op_tally_get(&b->ids, (uintptr_t)symbol);
	if (known)
		return known;
	if (place->symbol == PP_NO_SYMBOL)
		return remember(b, symbol, unnamed_id(b, image));

	struct pp_function_row row = { .image = image_id(b, image),
				       .name = symbol->name };

	/* Generated code moves, and only its name stays. */
	if (image->record->kind != ODB_IMAGE_ANONYMOUS) {
		row.offset = place->offset - (place->address - symbol->address);
		row.address = image->record->kind == ODB_IMAGE_KERNEL ?
				      row.offset :
				      symbol->address;
		row.size = symbol->size;
		row.namesakes = symbol->namesakes;
		row.file = op_base_name(symbol->location.file ?: "");
	}
	return remember(b, symbol, enter(b, PP_FUNCTIONS, &row.entry));
}

static uint64_t series_id(struct builder *b, const struct pp_stack *stack)
{
	struct pp_series_row row = {
		.application = image_id(b, stack->application),
		.image = image_id(b, stack->slice->image),
		.event = *stack->column->event,
		.separate =
			stack->separate &
			(OP_SEPARATE_LIB | OP_SEPARATE_KERNEL | ODB_STACKED),
		.sleeping = odb_event_is_wait(stack->column->event) &&
			    op_tally_get(&b->profile.waits.folded,
					 (uintptr_t)stack->thread),
	};

	row.event.period = stack->column->period;
	return enter(b, PP_SERIES, &row.entry);
}

static uint64_t stored_cut(enum pp_cut cut)
{
	if (cut == PP_CUT_OTHER)
		return PP_STORED_CUT_OTHER;
	return cut == PP_CUT_LOST ? PP_STORED_CUT_LOST : cut;
}

/* Count the stack of the @depth innermost functions of the builder's path. */
static void count_path(struct builder *b, struct owner owner, size_t depth,
		       enum pp_cut cut, uint64_t count)
{
	b->frames.count = 0;
	while (depth)
		pp_add_number(&b->frames, b->path.at[--depth]);

	struct pp_stack_row row = { .series = owner.series,
				    .cut = stored_cut(cut),
				    .functions = pp_numbers_of(&b->frames) };
	struct op_tally *counts = op_map_ensure(&b->counts, &owner,
						sizeof(owner), sizeof(*counts));

	b->failed |=
		b->frames.failed || !counts ||
		!op_tally_add(counts, enter(b, PP_STACKS, &row.entry), count);
}

/* False without memory. A report adds the frame of preemption again. */
static bool find_path(struct builder *b, uint32_t node)
{
	b->path.count = 0;
	while (node) {
		const struct pp_frame *frame =
			&b->profile.stacks.frames.at[node - 1];

		if (frame->image &&
		    frame->image != b->profile.waits.preempted &&
		    !op_vec_push(&b->path, function_id(b, frame)))
			return false;
		node = frame->parent;
	}
	return true;
}

/* Only its stack tells where a wait belongs, so every report needs that. */
static void count_stack(struct builder *b, const struct pp_stack *stack)
{
	const struct odb_group when = { .start_ms = stack->start_ms,
					.end_ms = stack->end_ms };
	enum pp_cut cut = b->profile.stacks.frames.at[stack->node - 1].cut;
	bool waits = odb_event_is_wait(stack->column->event);
	bool stacked = stack->separate & ODB_STACKED;
	struct owner owner = { .span = odb_grid_span(&b->flushes, &when),
			       .series = series_id(b, stack),
			       .levels = waits	 ? ALL_LEVELS :
					 stacked ? PP_LEVEL_STACK :
						   PP_LEVEL_STACK |
							   PP_LEVEL_FUNCTION };

	b->failed |= !find_path(b, stack->node);
	if (b->failed || !b->path.count || !stack->count)
		return;
	count_path(b, owner, b->path.count, cut, stack->count);
	if (waits)
		return;
	owner.levels = PP_LEVEL_FUNCTION;
	if (stacked)
		count_path(b, owner, 1, PP_WHOLE, stack->count);
	owner.levels = PP_LEVEL_IMAGE;
	b->path.at[0] = unnamed_id(b, stack->slice->image);
	count_path(b, owner, 1, PP_WHOLE, stack->count);
}

static void add_row(struct pp_batch *batch, const struct owner *owner,
		    const struct op_count *counts, size_t count)
{
	OP_AUTO(odb_bytes_release) struct odb_bytes keys = { 0 };
	OP_AUTO(odb_bytes_release) struct odb_bytes values = { 0 };
	const struct odb_span *span = &owner->span;
	uint64_t middle_ms =
		span->start_ms + (span->end_ms - span->start_ms) / 2;

	for (size_t i = 0; i < count; i++) {
		pp_add_number(&keys, counts[i].key);
		pp_add_number(&values, counts[i].count);
	}
	batch->samples.failed |= keys.failed || values.failed;
	pp_row_add(
		&batch->samples, pp_tables[PP_SAMPLES].fields,
		&(struct pp_samples_row){ .day = batch->row.day,
					  .levels = owner->levels,
					  .minute = middle_ms / ODB_MINUTE_MS,
					  .middle_ms = middle_ms,
					  .start_ms = span->start_ms,
					  .end_ms = span->end_ms,
					  .attempt = batch->row.attempt,
					  .sender = batch->row.sender,
					  .series = owner->series,
					  .stacks = pp_numbers_of(&keys),
					  .counts = pp_numbers_of(&values) });
}

/* In order, the ids of one row are much like the next one's, and compress. */
static bool add_rows(struct pp_batch *batch, const struct owner *owner,
		     const struct op_tally *tally)
{
	OP_AUTO(free) struct op_count *counts = op_tally_sorted(tally);

	for (size_t i = 0; counts && i < tally->count; i += ROW_COUNTS_MAX)
		add_row(batch, owner, counts + i,
			OP_MIN(tally->count - i, ROW_COUNTS_MAX));
	return counts && !batch->samples.failed;
}

static struct op_error *load(struct builder *b, const struct pp_query *query,
			     const struct op_warnings *warnings)
{
	struct pp_profile *profile = &b->profile;
	unsigned int needs = PP_NEED_OFFSETS | PP_NEED_STACKS | PP_NEED_TIMES |
			     PP_NEED_AS_STORED;

	profile->waits.only_marked = true;
	OP_TRY(pp_sleepers_survey(query, profile, &(struct pp_survey){ 0 }));
	if (profile->waits.folded_threads)
		needs |= PP_NEED_THREADS;

	struct op_error *err = pp_profile_load(query, needs, NULL, profile);
	/* Its files are damaged, as a warning has said. */
	if (err && err->code == ENODATA) {
		op_error_free(err);
		return NULL;
	}
	return err ?: pp_profile_name(profile, &query->search, warnings);
}

struct census {
	uint64_t samples;
	bool waits;
};

static struct op_error *count_group(void *context, struct odb_group *group)
{
	struct census *census = context;

	census->waits |= odb_event_is_wait(group->event);
	for (struct op_count count; odb_group_next(group, &count);)
		census->samples += count.count;
	return NULL;
}

/* The ledger counts waits, and files their time, so with those it is not known.
 */
static struct op_error *count_unread(struct pp_batch *batch,
				     struct odb_session *db)
{
	struct census found = { 0 };

	OP_TRY(odb_session_scan(db,
				&(struct odb_scan){ .kinds = 1 << ODB_SAMPLES,
						    .visit = count_group,
						    .context = &found }));
	if (!found.waits && found.samples < batch->stored)
		batch->row.unread = batch->stored - found.samples;
	return NULL;
}

struct op_error *pp_batch_build(struct pp_batch *batch,
				const struct pp_session *session,
				const struct pp_search *search,
				const struct op_warnings *warnings)
{
	struct pp_session borrowed = *session;
	OP_AUTO(release_builder)
	struct builder b = { .batch = batch,
			     .profile.sessions = { &borrowed, 1, 1 } };
	struct pp_query query = { .search = *search,
				  .session_dir = session->store,
				  .merge = PP_MERGE_CPU | PP_MERGE_TID |
					   PP_MERGE_TGID | PP_SPLIT_WAITS };

	/* In a difference, their files tell namesakes apart. */
	query.search.namesakes = query.search.symbol_lines = true;
	query.search.only_of_namesakes = query.search.kernel_lines_optional =
		true;
	OP_TRY(load(&b, &query, warnings));
	OP_TRY(count_unread(batch, session->db));
	OP_TRY(odb_session_minutes(session->db, &b.grid, &b.flushes));
	op_vec_for_each(stack, &b.profile.stacks.counts)
		count_stack(&b, stack);
	op_map_for_each(entry, &b.counts)
		b.failed = b.failed ||
			   !add_rows(batch, (const void *)entry->key,
				     entry->value);
	return b.failed ? op_error_nomem() : NULL;
}

void pp_batch_release(struct pp_batch *batch)
{
	for (size_t i = 0; i < PP_DICTIONARIES; i++) {
		odb_bytes_release(&batch->dictionaries[i].rows);
		op_vec_release(&batch->dictionaries[i].entries);
		op_tally_release(&batch->dictionaries[i].ids);
	}
	odb_bytes_release(&batch->samples);
}
