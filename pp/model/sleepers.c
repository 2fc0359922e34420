/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A sleeper was blocked in one place for all its recorded life, to the end of
 * the recording. That is also true of a thread that is stuck, or that was
 * started to wait for something; the name of its call tells those. And it is
 * true of each in a long queue, but those take turns to do something else.
 */
#include "pp/model/sleepers.h"

#include "libutil/clock.h"
#include "pp/model/wait_sites.h"
#include "pp/symbols/naming.h"

/* Of its time, in one place; and of its recorded life, blocked. */
#define SHARE_IN_PLACE 0.99
#define SHARE_BLOCKED 0.95
/* Of its time, at a queue; and of the recording, for all in it, elsewhere. */
#define SHARE_IN_QUEUE 0.9
#define SHARE_OF_TURNS 0.1
/* A command is forked just before its recording begins. */
#define OLD_MS 1000

struct place {
	uint64_t image, offset;
	uint64_t us;
	const struct odb_image *called; /* NULL if the site made no call */
	uint64_t call;
};

struct life {
	const struct pp_session *session;
	const struct odb_thread *thread;
	struct op_map places;
	uint64_t total_us, blocked_us, unplaced_us, selected_us;
	bool selected, sleeper;
	bool old; /* it was there before the recording */
	const struct place *chief;
	const uint64_t *turns_us; /* of its queue; NULL if it is in none */
	struct pp_image *called; /* the twin that names the chief call */
};

struct surveyor {
	const struct pp_query *query;
	struct pp_profile *profile;
	struct pp_survey *result;
	const struct pp_session *session;
	const struct odb_frame *call;
	uint64_t start_ms, end_ms; /* around the waits of the session */
	struct op_map lives;
	struct op_map queues; /* the time that their threads spent elsewhere */
	bool threadless; /* some selected waits are no thread's */
	struct op_map twins; /* by the profile's image */
	OP_VEC(struct pp_image *) to_name;
};

static struct life *life_of(struct surveyor *surveyor,
			    const struct odb_thread *thread)
{
	const uint64_t key[] = { (uintptr_t)surveyor->session, thread->tid,
				 thread->start_ms,
				 thread->merged ? thread->id : 0 };
	struct life *life = op_map_ensure(&surveyor->lives, key, sizeof(key),
					  sizeof(*life));

	if (life) {
		life->session = surveyor->session;
		life->thread = thread;
	}
	return life;
}

static void note_running(struct pp_survey *result,
			 const struct odb_event *event)
{
	const struct odb_event *known = result->running ?: event;

	result->several_running |= strcmp(known->name, event->name) != 0 ||
				   known->count != event->count ||
				   known->unit_mask != event->unit_mask;
	result->running = event;
}

/* False without memory. */
static bool add_wait(struct surveyor *surveyor, struct life *life,
		     const struct odb_group *group, struct op_count count)
{
	const struct odb_frame *call = surveyor->call;
	const uint64_t key[] = { group->image->id, count.key };

	if (group->event->unit_mask != ODB_WAIT_PREEMPTED)
		life->blocked_us += count.count;
	if (group->image->kind == ODB_IMAGE_UNKNOWN) {
		life->unplaced_us += count.count;
		return true;
	}

	struct place *place =
		op_map_ensure(&life->places, key, sizeof(key), sizeof(*place));
	if (!place)
		return false;
	place->image = group->image->id;
	place->offset = count.key;
	place->us += count.count;
	if (call) {
		place->called =
			odb_session_image(surveyor->session->db, call->image);
		place->call = pp_stored_offset(call);
	}
	if (!life->chief || place->us > life->chief->us)
		life->chief = place;
	return true;
}

static struct op_error *survey_group(void *context, struct odb_group *group)
{
	struct surveyor *surveyor = context;
	struct pp_subject subject = pp_subject_of(group);
	bool selected = pp_query_matches(surveyor->query, &subject);
	bool wait = odb_event_is_wait(group->event);

	if (selected && !wait)
		note_running(surveyor->result, group->event);
	surveyor->threadless |= selected && wait && !group->thread;
	if (!group->thread)
		return NULL;

	struct life *life = life_of(surveyor, group->thread);
	if (!life)
		return op_error_nomem();
	life->selected |= selected;
	if (wait) {
		surveyor->start_ms =
			OP_MIN(surveyor->start_ms, group->start_ms);
		surveyor->end_ms = OP_MAX(surveyor->end_ms, group->end_ms);
	}
	for (struct op_count count; odb_group_next(group, &count);) {
		if (group->event->unit == ODB_UNIT_NANOSECONDS)
			life->total_us += count.count * group->event->period /
					  OP_NS_PER_US;
		life->selected_us += selected && wait ? count.count : 0;
		if (wait && !add_wait(surveyor, life, group, count))
			return op_error_nomem();
	}
	return NULL;
}

/* For how long waits were recorded after @since_ms. */
static uint64_t recorded_ms(const struct surveyor *surveyor, uint64_t since_ms)
{
	const struct odb_tables *tables =
		odb_session_tables(surveyor->session->db);
	uint64_t first = OP_MAX(since_ms, surveyor->start_ms), sum = 0;

	if (!tables->intervals.count)
		return surveyor->end_ms - OP_MIN(first, surveyor->end_ms);
	op_vec_for_each(interval, &tables->intervals) {
		uint64_t start = OP_MAX(first, (*interval)->start_ms);
		uint64_t end = OP_MIN(surveyor->end_ms, (*interval)->end_ms);

		sum += end > start ? end - start : 0;
	}
	return sum;
}

static uint64_t in_place_us(const struct life *life)
{
	return life->unplaced_us + (life->chief ? life->chief->us : 0);
}

/* Without stacks, a process is one queue. False without memory. */
static bool join_queue(struct surveyor *surveyor, struct life *life)
{
	const struct place *chief = life->chief;
	const uint64_t key[] = { (uintptr_t)life->session,
				 chief ? chief->image : UINT64_MAX,
				 chief ? chief->offset : life->thread->tgid };
	/* Compaction leaves a thread that may be a sleeper by itself. */
	if (life->thread->merged ||
	    in_place_us(life) < SHARE_IN_QUEUE * life->total_us)
		return true;

	uint64_t *turns_us = op_map_ensure(&surveyor->queues, key, sizeof(key),
					   sizeof(*turns_us));
	if (!turns_us)
		return false;
	*turns_us += life->total_us - OP_MIN(life->total_us, in_place_us(life));
	life->turns_us = turns_us;
	return true;
}

static bool stays_put(const struct surveyor *surveyor, const struct life *life)
{
	uint64_t all_us = OP_US_PER_MS * recorded_ms(surveyor, 0);
	uint64_t span_us =
		OP_US_PER_MS * recorded_ms(surveyor, life->thread->start_ms);

	return span_us && life->blocked_us >= SHARE_BLOCKED * span_us &&
	       in_place_us(life) >= SHARE_IN_PLACE * life->total_us &&
	       life->turns_us && *life->turns_us < SHARE_OF_TURNS * all_us;
}

/* False without memory. */
static bool want_call(struct surveyor *surveyor, struct life *life)
{
	const struct pp_image *image = pp_profile_image(
		surveyor->profile, life->chief->called, life->session->store);
	struct pp_image *twin =
		image ? op_map_ensure(&surveyor->twins, &image->index,
				      sizeof(image->index), sizeof(*twin)) :
			NULL;
	if (!twin)
		return false;

	if (!twin->record) {
		*twin = pp_image_twin(image);
		if (!op_vec_push(&surveyor->to_name, twin))
			return false;
	}
	for (size_t i = twin->saved.count; i < image->saved.count; i++)
		if (!op_vec_push(&twin->saved, image->saved.at[i]))
			return false;
	life->called = twin;
	return pp_image_want(twin, life->chief->call);
}

static struct op_error *survey_session(struct surveyor *surveyor,
				       const struct pp_session *session)
{
	const struct odb_scan scan = { .kinds = 1 << ODB_SAMPLES,
				       .visit = survey_group,
				       .context = surveyor };

	surveyor->session = session;
	surveyor->start_ms = UINT64_MAX;
	surveyor->end_ms = 0;
	OP_TRY(pp_wait_sites_scan(session->db, &scan, &surveyor->call));
	op_map_for_each(entry, &surveyor->lives) {
		struct life *life = entry->value;

		if (life->session == session && !join_queue(surveyor, life))
			return op_error_nomem();
	}
	op_map_for_each(entry, &surveyor->lives) {
		struct life *life = entry->value;

		if (life->session != session || !stays_put(surveyor, life))
			continue;
		life->old = life->thread->start_ms + OLD_MS <
			    surveyor->start_ms;
		life->sleeper = true;
		if (life->chief && life->chief->called &&
		    !want_call(surveyor, life))
			return op_error_nomem();
	}
	return NULL;
}

static bool has_any(const char *name, const char *const *words)
{
	while (*words && !strstr(name, *words))
		words++;
	return *words;
}

static bool call_is_idle(const struct life *life)
{
	static const char *const needs[] = { "mutex", "rwlock", "flock",
					     "lockf", "fcntl",	"sync",
					     NULL };
	static const char *const listens[] = { "poll",	     "select",
					       "accept",     "pause",
					       "sigwait",    "sigtimedwait",
					       "sigsuspend", NULL };
	const struct pp_image *image = life->called;
	if (!image)
		return life->old;

	size_t symbol = pp_image_place(image, life->chief->call)->symbol;
	const char *name = image->symbols.at[symbol].name;
	if (has_any(name, needs))
		return false;
	if (symbol == PP_NO_SYMBOL || strstr(name, "sleep"))
		return life->old && life->places.count == 1;
	return life->old || has_any(name, listens);
}

static struct op_error *check_calls(struct surveyor *surveyor)
{
	const struct pp_search *given = &surveyor->query->search;
	const struct pp_search search = { .image_paths = given->image_paths,
					  .root = given->root,
					  .no_debug = true };

	if (surveyor->to_name.count)
		OP_TRY(pp_name_images(surveyor->to_name.at,
				      surveyor->to_name.count, &search, NULL));
	op_map_for_each(entry, &surveyor->lives) {
		struct life *life = entry->value;

		life->sleeper = life->sleeper && call_is_idle(life);
	}
	return NULL;
}

/* Folding must leave something, and never hides what was asked for. */
static bool may_fold(const struct surveyor *surveyor)
{
	const struct pp_query *query = surveyor->query;
	const struct op_strings *tids = &query->spec.values[PP_TAG_TID];

	if (query->show_sleepers ||
	    (tids->count && !op_strings_contain(tids, "all")))
		return false;
	op_map_for_each(entry, &surveyor->lives) {
		const struct life *life = entry->value;

		if (life->selected && !life->sleeper)
			return true;
	}
	return false;
}

/* A thread has a record for each name that it has had. */
static struct op_error *fold_records(struct surveyor *surveyor,
				     const struct pp_session *session)
{
	struct pp_waits *waits = &surveyor->profile->waits;

	surveyor->session = session;
	op_vec_for_each(thread, &odb_session_tables(session->db)->threads) {
		const struct life *life = life_of(surveyor, *thread);

		if (!life)
			return op_error_nomem();
		if (!life->sleeper || !life->selected_us)
			continue;
		if (!op_tally_add(&waits->folded, (uintptr_t)*thread, 1))
			return op_error_nomem();
		pp_list_add(&waits->folded_names, (*thread)->name ?: "?");
	}
	return NULL;
}

static struct op_error *fold(struct surveyor *surveyor)
{
	struct pp_waits *waits = &surveyor->profile->waits;
	bool folds = may_fold(surveyor);

	surveyor->result->waits = surveyor->threadless;
	op_map_for_each(entry, &surveyor->lives) {
		const struct life *life = entry->value;

		if (folds && life->sleeper && life->selected_us) {
			waits->folded_threads++;
			waits->folded_us += life->selected_us;
		} else if (life->selected_us) {
			surveyor->result->waits = true;
		}
	}
	if (!waits->folded_threads)
		return NULL;
	op_vec_for_each(session, &surveyor->profile->sessions)
		OP_TRY(fold_records(surveyor, session));
	pp_list_text(&waits->folded_names);
	return NULL;
}

static void free_life(void *life)
{
	op_map_release(&((struct life *)life)->places, free);
	free(life);
}

static void release_surveyor(struct surveyor *surveyor)
{
	op_vec_for_each(twin, &surveyor->to_name)
		pp_image_release(*twin);
	op_vec_release(&surveyor->to_name);
	op_map_release(&surveyor->twins, free);
	op_map_release(&surveyor->queues, free);
	op_map_release(&surveyor->lives, free_life);
}
OP_DEFINE_AUTO_VALUE(struct surveyor, release_surveyor)

struct op_error *pp_sleepers_survey(const struct pp_query *query,
				    struct pp_profile *profile,
				    struct pp_survey *ret)
{
	OP_AUTO(release_surveyor)
	struct surveyor surveyor = { .query = query,
				     .profile = profile,
				     .result = ret };
	bool waits = false;

	op_vec_for_each(session, &profile->sessions)
		waits |= pp_session_has_waits(session);
	if (!waits)
		return NULL;
	op_vec_for_each(session, &profile->sessions)
		OP_TRY(survey_session(&surveyor, session));
	OP_TRY(check_calls(&surveyor));
	return fold(&surveyor);
}
