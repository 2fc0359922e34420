/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/model/waits.h"

#include "libutil/clock.h"
#include "libutil/text.h"
#include "pp/model/profile.h"
#include "pp/model/wait_sites.h"

/* A call is named if it has one part in so many of its caller's waits. */
#define CHIEF_PART 10

struct call_key {
	const struct pp_slice *slice;
	uint64_t site;
	struct pp_image *image; /* NULL if the site itself entered the kernel */
	uint64_t offset;
};

/* The calls of one function. */
struct caller {
	struct op_tally times; /* by symbol */
	uint64_t total;
	struct pp_list chief;
	const char *text;
};

bool pp_waits_hide(const struct pp_waits *waits, const struct odb_group *group)
{
	if (!odb_event_is_wait(group->event))
		return waits->without_running;
	return waits->without_waits ||
	       (!waits->only_marked &&
		op_tally_get(&waits->folded, (uintptr_t)group->thread));
}

struct pp_image *pp_preempted_image(struct pp_profile *profile)
{
	static const struct odb_image record = { .path = PP_PREEMPTED_NAME };
	if (profile->waits.preempted)
		return profile->waits.preempted;

	struct pp_image *image = pp_profile_image(profile, &record, NULL);
	if (!image || !op_vec_push(&image->places, (struct pp_place){ 0 }) ||
	    !op_vec_push(&image->symbols,
			 (struct pp_symbol){ .name = PP_PREEMPTED_NAME }))
		return NULL;
	return profile->waits.preempted = image;
}

bool pp_waits_add(struct pp_profile *profile, const struct odb_group *group,
		  const struct pp_slice *slice, struct op_count count,
		  struct pp_image *called, const struct odb_frame *call)
{
	struct pp_waits *waits = &profile->waits;
	bool preempted = group->event->unit_mask == ODB_WAIT_PREEMPTED;
	uint64_t *sum = preempted ? &waits->preempted_us : &waits->blocked_us;
	struct call_key key = {
		.slice = slice,
		.site = count.key,
		.image = preempted ? pp_preempted_image(profile) : called,
		.offset = call && !preempted ? pp_stored_offset(call) : 0,
	};

	*sum = op_add_saturating(*sum, count.count);
	if (group->image->kind == ODB_IMAGE_UNKNOWN)
		waits->unplaced_us =
			op_add_saturating(waits->unplaced_us, count.count);
	sum = op_map_ensure(&waits->calls, &key, sizeof(key), sizeof(*sum));
	if (sum)
		*sum = op_add_saturating(*sum, count.count);
	return sum && (key.image || !preempted);
}

bool pp_waits_want_calls(const struct pp_waits *waits)
{
	op_map_for_each(entry, &waits->calls) {
		const struct call_key *key = (const void *)entry->key;

		if (key->image && key->slice->counts.count &&
		    !pp_image_want(key->image, key->offset))
			return false;
	}
	return true;
}

static const struct pp_symbol *symbol_at(const struct pp_image *image,
					 uint64_t offset)
{
	return &image->symbols.at[pp_image_place(image, offset)->symbol];
}

static bool add_call(struct pp_waits *waits, const struct call_key *call,
		     uint64_t time)
{
	const void *key[] = { call->slice->application,
			      symbol_at(call->slice->image, call->site) };
	struct caller *caller =
		op_map_ensure(&waits->names, key, sizeof(key), sizeof(*caller));
	if (!caller)
		return false;

	caller->total = op_add_saturating(caller->total, time);
	if (!call->image)
		return true;

	const struct pp_symbol *callee = symbol_at(call->image, call->offset);
	return (callee == call->image->symbols.at &&
		call->image != waits->preempted) ||
	       op_tally_add(&caller->times, (uintptr_t)callee, time);
}

static const char *name_in(const struct op_count *time)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	return ((const struct pp_symbol *)(uintptr_t)time->key)->name;
}

static int longest_first(const void *left, const void *right)
{
	const struct op_count *a = left, *b = right;

	return OP_COMPARE(b->count, a->count) ?: strcmp(name_in(a), name_in(b));
}

static bool list_chief_calls(struct caller *caller)
{
	size_t count = caller->times.count;
	OP_AUTO(free) struct op_count *times = op_tally_sorted(&caller->times);
	if (!times)
		return false;

	qsort(times, count, sizeof(*times), longest_first);
	for (size_t i = 0;
	     i < count && times[i].count >= caller->total / CHIEF_PART; i++)
		pp_list_add(&caller->chief, name_in(&times[i]));
	if (caller->chief.values.count)
		caller->text = pp_list_text(&caller->chief);
	return true;
}

bool pp_waits_name_calls(struct pp_waits *waits)
{
	op_map_for_each(entry, &waits->calls) {
		const struct call_key *key = (const void *)entry->key;

		if (key->slice->counts.count &&
		    !add_call(waits, key, *(const uint64_t *)entry->value))
			return false;
	}
	op_map_for_each(entry, &waits->names)
		if (!list_chief_calls(entry->value))
			return false;
	return true;
}

const char *pp_waits_calls_of(const struct pp_waits *waits,
			      const struct pp_image *application,
			      const struct pp_symbol *symbol)
{
	const void *key[] = { application, symbol };
	const struct caller *caller =
		op_map_get(&waits->names, key, sizeof(key));

	return caller ? caller->text : NULL;
}

static void warn_of_sleepers(const struct pp_waits *waits,
			     const struct op_warnings *warnings)
{
	bool one = waits->folded_threads == 1;

	op_warn(warnings,
		op_error_new(
			0,
			one ? "--show-sleepers shows it" :
			      "--show-sleepers shows them",
			"folded away %zu thread%s that only slept, for %.1f s (%s)",
			waits->folded_threads, one ? "" : "s",
			waits->folded_us / OP_US_PER_S,
			waits->folded_names.text ?: "?"));
}

void pp_waits_warn(const struct pp_profile *profile,
		   const struct op_warnings *warnings)
{
	const struct pp_waits *waits = &profile->waits;

	if (waits->folded_threads)
		warn_of_sleepers(waits, warnings);
	if (waits->wall_time)
		op_warn(warnings,
			op_error_new(
				0, "event:NAME gives one of them",
				"running and waiting are added up, as wall time"));
	if (waits->without_waits)
		op_warn(warnings,
			op_error_new(
				0, "event:" ODB_OFF_CPU " gives the waits",
				"this output holds one event, so it has the running time only"));
	if (waits->without_running)
		op_warn(warnings,
			op_error_new(
				0, "event:NAME gives another",
				"this output holds one event, so it has the waits only"));
	op_vec_for_each(column, &profile->columns) {
		const struct odb_event *event = (*column)->event;

		if (!waits->unplaced_us || !odb_event_is_wait(event) ||
		    !event->exclude_kernel)
			continue;
		op_warn(warnings,
			op_error_new(
				0,
				"opreport --by=thread shows who waited; for stacks, record as root or set kernel.perf_event_paranoid to 1",
				"%.1f s of waits have no stack, since they were recorded without privilege",
				waits->unplaced_us / OP_US_PER_S));
		break;
	}
}

static void free_caller(void *value)
{
	struct caller *caller = value;

	op_tally_release(&caller->times);
	pp_list_release(&caller->chief);
	free(caller);
}

void pp_waits_release(struct pp_waits *waits)
{
	op_tally_release(&waits->folded);
	pp_list_release(&waits->folded_names);
	op_map_release(&waits->calls, free);
	op_map_release(&waits->names, free_caller);
}
