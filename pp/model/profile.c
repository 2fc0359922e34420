/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/model/profile.h"

#include <string.h>
#include <xxhash.h>

#include "libop/copy_name.h"
#include "libutil/progress.h"
#include "pp/model/columns.h"
#include "pp/symbols/naming.h"

/* Keys hold a hash of each text, so that they have one size. */
static XXH128_hash_t hash_text(const char *text)
{
	return XXH3_128bits(text, text ? strlen(text) : 0);
}

struct image_key {
	uint64_t kind, tgid, process_start_ms, start, mtime_s, origin;
	XXH128_hash_t path, sections, symbols;
	struct op_identity identity;
	struct op_contents contents; /* only where an identity has several */
};

static struct image_key key_of(const struct odb_image *record)
{
	struct image_key key = {
		.kind = record->kind,
		.mtime_s = record->mtime_s,
		.origin = record->classic,
		.path = hash_text(record->path),
		/* A module's offsets depend on the order of its sections. */
		.sections = hash_text(record->sections),
		.identity = record->identity,
	};

	/* Without an identity, only its symbols tell one kernel from another.
	 */
	if (!op_identity_known(&record->identity))
		key.symbols = hash_text(record->symbols);
	if (record->kind == ODB_IMAGE_ANONYMOUS) {
		key.tgid = record->tgid;
		key.process_start_ms = record->process_start_ms;
		key.start = record->start;
	}
	return key;
}

static int kept_files(const struct odb_image *record)
{
	return !!record->copy + !!record->symbols;
}

static const char *archive_of(const struct pp_profile *profile,
			      const char *store)
{
	op_vec_for_each(session, &profile->sessions)
		if (session->store == store)
			return session->archive;
	return NULL;
}

/* False without memory. */
static bool note_names(struct pp_image *image, const struct odb_names *names)
{
	op_vec_for_each(known, &image->saved)
		if (*known == names)
			return true;
	return !names || op_vec_push(&image->saved, names);
}

struct pp_image *pp_profile_image(struct pp_profile *profile,
				  const struct odb_image *record,
				  const char *store)
{
	struct image_key key = key_of(record);
	const struct pp_image *first =
		op_map_get(&profile->image_map, &key, sizeof(key));
	if (first && first->record &&
	    op_copies_differ(first->record->copy, record->copy))
		op_copy_name_parse(record->copy, &key.contents);

	struct pp_image *image = op_map_ensure(&profile->image_map, &key,
					       sizeof(key), sizeof(*image));
	if (!image)
		return NULL;
	if (!image->record) {
		image->index = profile->images.count;
		if (!op_vec_push(&profile->images, image))
			return NULL;
	}
	if (!image->record || kept_files(record) > kept_files(image->record)) {
		image->record = record;
		image->store = store;
		image->archive = archive_of(profile, store);
	}
	return note_names(image, record->names) ? image : NULL;
}

struct pp_column *pp_profile_column(struct pp_profile *profile,
				    const struct pp_column *like)
{
	XXH128_hash_t name = hash_text(like->event->name);
	uint64_t key[] = { name.low64,	    name.high64, like->event->count,
			   like->unit_mask, like->tgid,	 like->tid,
			   like->cpu };
	struct pp_column *column = op_map_ensure(&profile->column_map, key,
						 sizeof(key), sizeof(*column));

	if (!column)
		return NULL;
	if (column->event) {
		column->several_masks |= column->event->unit_mask !=
					 like->event->unit_mask;
		return column;
	}
	*column = *like;
	return op_vec_push(&profile->columns, column) ? column : NULL;
}

struct pp_slice *pp_profile_slice(struct pp_profile *profile,
				  const struct pp_slice *like)
{
	uint64_t key[] = { like->application->index, like->image->index,
			   (uintptr_t)like->column, like->period };
	struct pp_slice *slice = op_map_ensure(&profile->slice_map, key,
					       sizeof(key), sizeof(*slice));

	if (!slice || slice->image)
		return slice;
	*slice = *like;
	return op_vec_push(&profile->slices, slice) ? slice : NULL;
}

static int by_column(const void *a, const void *b)
{
	return pp_column_compare(*(struct pp_column *const *)a,
				 *(struct pp_column *const *)b);
}

static int by_owner(const void *left, const void *right)
{
	const struct pp_slice *a = *(struct pp_slice *const *)left;
	const struct pp_slice *b = *(struct pp_slice *const *)right;

	return OP_COMPARE(a->application->index, b->application->index) ?:
		       OP_COMPARE(a->image->index, b->image->index)	?:
		       OP_COMPARE(a->column->index, b->column->index);
}

static uint64_t times(uint64_t count, uint64_t period, uint64_t new_period)
{
	unsigned __int128 product = (unsigned __int128)count * period;

	return OP_MIN(product / new_period, UINT64_MAX);
}

/* The running sum is scaled, not each count, so that no fraction is lost. */
static void scale(struct pp_slice *slice, uint64_t period)
{
	uint64_t sum = 0, scaled = 0;

	op_tally_for_each(slot, &slice->counts) {
		uint64_t before = scaled;

		sum = op_add_saturating(sum, slot->count);
		scaled = times(sum, slice->period, period);
		slot->count = OP_MAX(scaled - before, 1);
	}
	slice->total = times(slice->total, slice->period, period);
}

static void scale_stack(struct pp_stack *stack)
{
	struct pp_slice *slice = stack->slice;
	uint64_t period = stack->column->period;
	if (slice->period <= period)
		return;

	uint64_t before = times(slice->scaled, slice->period, period);
	slice->scaled = op_add_saturating(slice->scaled, stack->count);
	stack->count = times(slice->scaled, slice->period, period) - before;
}

/* True if some slice needed it. */
static bool scale_to_common_periods(struct pp_profile *profile)
{
	bool scaled = false;

	op_vec_for_each(at, &profile->slices) {
		struct pp_column *column = (*at)->column;
		uint64_t period = (*at)->period;

		if (profile->in_time)
			period = OP_MIN(period, ODB_OFF_CPU_PERIOD_NS);
		if (period && (!column->period || period < column->period))
			column->period = period;
	}
	op_vec_for_each(at, &profile->slices) {
		if ((*at)->period > (*at)->column->period) {
			scale(*at, (*at)->column->period);
			scaled = true;
		}
	}
	op_vec_for_each(stack, &profile->stacks.counts)
		scale_stack(stack);
	op_vec_for_each(passage, &profile->stacks.passages)
		if (passage->period && passage->column->period)
			passage->count = times(passage->count, passage->period,
					       passage->column->period);
	return scaled;
}

/* Slices come by application, so a column's total tells if it had another. */
static void total_application(struct pp_slice *const *slices, size_t count)
{
	for (size_t i = 0; i < count; i++)
		slices[i]->column->several_applications |=
			slices[i]->column->total != 0;
	for (size_t i = 0; i < count; i++)
		slices[i]->column->total = op_add_saturating(
			slices[i]->column->total, slices[i]->total);
}

/* By time if every event has one, and else by share. */
static void weigh_columns(struct pp_profile *profile)
{
	bool waits = false, running = false, timed = true;

	op_vec_for_each(column, &profile->columns) {
		const struct odb_event *event = (*column)->event;

		*(odb_event_is_wait(event) ? &waits : &running) = true;
		timed &= event->unit == ODB_UNIT_NANOSECONDS;
	}
	op_vec_for_each(at, &profile->columns)
		if (waits && running)
			(*at)->weight = timed ? (double)(*at)->period :
						1.0 / OP_MAX((*at)->total, 1);
}

void pp_profile_finish(struct pp_profile *profile,
		       const struct op_warnings *warnings)
{
	op_vec_sort(&profile->columns, by_column);
	for (size_t i = 0; i < profile->columns.count; i++)
		profile->columns.at[i]->index = i;
	op_vec_sort(&profile->slices, by_owner);
	if (scale_to_common_periods(profile) && !profile->in_time)
		op_warn(warnings,
			op_error_new(
				0, "counts are scaled to the highest",
				"the samples were taken at several rates"));

	struct pp_slice **slices = profile->slices.at;
	for (size_t first = 0, end = 0; first < profile->slices.count;
	     first = end) {
		while (end < profile->slices.count &&
		       slices[end]->application == slices[first]->application)
			end++;
		total_application(slices + first, end - first);
	}
	weigh_columns(profile);
}

struct op_error *pp_profile_name(struct pp_profile *profile,
				 const struct pp_search *search,
				 const struct op_warnings *warnings)
{
	op_progress_stage("reading symbols");
	op_vec_for_each(slice, &profile->slices)
		if (!op_tally_add_all(&(*slice)->image->wanted,
				      &(*slice)->counts))
			return op_error_nomem();
	op_vec_for_each(arc, &profile->arcs)
		if (!pp_site_want(&arc->caller) || !pp_site_want(&arc->callee))
			return op_error_nomem();
	op_vec_for_each(frame, &profile->stacks.frames)
		if (!pp_frame_want(frame))
			return op_error_nomem();
	op_vec_for_each(image, &profile->images)
		if (profile->machine)
			(*image)->kernel_release =
				profile->machine->kernel_release;
	if (!pp_waits_want_calls(&profile->waits))
		return op_error_nomem();
	OP_TRY(pp_name_images(profile->images.at, profile->images.count, search,
			      warnings));
	return pp_waits_name_calls(&profile->waits) ? NULL : op_error_nomem();
}

void pp_profile_release(struct pp_profile *profile)
{
	op_vec_for_each(slice, &profile->slices) {
		op_tally_release(&(*slice)->counts);
		op_dense_release(&(*slice)->pending);
	}
	op_vec_for_each(image, &profile->images)
		pp_image_release(*image);
	pp_waits_release(&profile->waits);
	op_vec_release(&profile->arcs);
	op_vec_release(&profile->stacks.frames);
	op_vec_release(&profile->stacks.counts);
	op_vec_release(&profile->stacks.passages);
	op_vec_release(&profile->slices);
	op_vec_release(&profile->columns);
	op_vec_release(&profile->images);
	op_map_release(&profile->slice_map, free);
	op_map_release(&profile->column_map, free);
	op_map_release(&profile->image_map, free);
	op_map_release(&profile->group_map, free);
	pp_sessions_release(&profile->sessions);
}
