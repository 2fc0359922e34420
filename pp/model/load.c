/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/model/load.h"

#include <errno.h>

#include "libop/settings.h"
#include "libutil/progress.h"
#include "pp/model/groups.h"
#include "pp/model/load_arcs.h"
#include "pp/model/load_stacks.h"
#include "pp/model/sleepers.h"
#include "pp/model/wait_sites.h"
#include "pp/select/mismatch.h"
#include "pp/symbols/generated.h"

/* The memory that may go into adding up offsets faster. */
#define DENSE_BYTES (128 << 20)

struct loader {
	const struct pp_query *query;
	unsigned int needs;
	struct pp_profile *profile;
	const struct pp_session *session;
	const struct op_warnings *warnings;
	/*
	 * A long session has the same owners in each time span, so each is
	 * judged once. The value is its slice, or the loader for one not
	 * selected.
	 */
	struct op_map owners;
	struct pp_stack_loader stacks;
	struct pp_grouper grouper;
	const struct odb_frame *call; /* see pp_wait_sites_scan() */
	size_t dense_bytes; /* what is left of them */
};

struct pp_column pp_column_of(const struct odb_group *group, unsigned int merge)
{
	bool threads = group->thread && group->separate & OP_SEPARATE_THREAD;
	bool cpus = group->cpu != ODB_ALL_CPUS;
	struct pp_column column = {
		.event = group->event,
		.unit_mask = PP_ALL,
		.tgid = PP_ALL,
		.tid = PP_ALL,
		.cpu = PP_ALL,
	};

	if (!(merge & PP_MERGE_UNIT_MASK) &&
	    (merge & PP_SPLIT_WAITS || !odb_event_is_wait(group->event)))
		column.unit_mask = group->event->unit_mask;
	if (threads && !(merge & PP_MERGE_TGID))
		column.tgid = group->thread->tgid;
	if (threads && !(merge & PP_MERGE_TID))
		column.tid = group->thread->tid;
	if (cpus && !(merge & PP_MERGE_CPU))
		column.cpu = group->cpu;
	return column;
}

/* NULL without memory. */
static struct pp_slice *make_slice(const struct loader *loader,
				   const struct odb_group *group,
				   const struct pp_subject *subject)
{
	struct pp_profile *profile = loader->profile;
	const char *store = loader->session->store;
	unsigned int merge = loader->query->merge;
	struct pp_column column = pp_column_of(group, merge);
	struct pp_slice like = { .period = group->event->period };

	like.column = pp_profile_column(profile, &column);
	like.image = pp_profile_image(profile, subject->image, store);
	if (loader->query->by)
		like.application = pp_grouper_find(&loader->grouper, group);
	else if (merge & PP_MERGE_LIB)
		like.application = like.image;
	else
		like.application =
			pp_profile_image(profile, subject->application, store);
	if (loader->query->groups_only)
		like.image = like.application;
	if (!like.column || !like.image || !like.application)
		return NULL;
	return pp_profile_slice(profile, &like);
}

/* *@ret is NULL if @group is not selected. */
static struct op_error *find_slice(struct loader *loader,
				   const struct odb_group *group,
				   struct pp_slice **ret)
{
	uintptr_t key[] = { (uintptr_t)group->application,
			    (uintptr_t)group->image,
			    (uintptr_t)group->event,
			    (uintptr_t)group->thread,
			    group->cpu,
			    group->separate };
	void *found = op_map_get(&loader->owners, key, sizeof(key));

	if (!found) {
		struct pp_subject subject = pp_subject_of(group);

		found = pp_query_matches(loader->query, &subject) &&
					!pp_waits_hide(&loader->profile->waits,
						       group) ?
				(void *)make_slice(loader, group, &subject) :
				loader;
		if (!found ||
		    !op_map_put(&loader->owners, key, sizeof(key), found))
			return op_error_nomem();
	}
	*ret = found == loader ? NULL : found;
	return NULL;
}

static bool add_count(struct pp_slice *slice, const struct odb_group *group,
		      struct op_count *count)
{
	if (slice->image->record->kind == PP_IMAGE_GROUP)
		count->key = 0;
	if (pp_is_generated(slice->image->record) &&
	    !pp_generated_key(slice->image, group, &count->key))
		return false;
	return op_tally_add(&slice->counts, count->key, count->count);
}

static bool add_wait(const struct loader *loader, const struct pp_slice *slice,
		     const struct odb_group *group, struct op_count count)
{
	const struct pp_session *session = loader->session;
	const struct odb_frame *call = loader->call;
	struct pp_image *called =
		call ? pp_profile_image(loader->profile,
					odb_session_image(session->db,
							  call->image),
					session->store) :
		       NULL;

	return (called || !call) &&
	       pp_waits_add(loader->profile, group, slice, count, called, call);
}

/* Whether add_count() leaves the keys of @slice as they are. */
static bool keeps_keys(const struct pp_slice *slice)
{
	return slice->image->record->kind != PP_IMAGE_GROUP &&
	       !pp_is_generated(slice->image->record);
}

static struct op_error *add_as_stored(struct loader *loader,
				      struct pp_slice *slice,
				      struct odb_entries entries)
{
	struct op_count counts[ODB_ENTRIES_BATCH];
	uint64_t total = slice->total;

	for (size_t n; (n = odb_entries_take(&entries, counts));) {
		for (size_t i = 0; i < n; i++)
			total = op_add_saturating(total, counts[i].count);
		if (loader->needs & PP_NEED_OFFSETS &&
		    !op_dense_add(&slice->pending, &slice->counts, counts, n,
				  &loader->dense_bytes))
			return op_error_nomem();
	}
	slice->total = total;
	return NULL;
}

static struct op_error *drain_slices(struct pp_profile *profile)
{
	op_vec_for_each(slice, &profile->slices)
		if (!op_dense_drain(&(*slice)->pending, &(*slice)->counts))
			return op_error_nomem();
	return NULL;
}

static struct op_error *load_group(void *context, struct odb_group *group)
{
	struct loader *loader = context;
	struct pp_slice *slice = NULL;
	bool wait = odb_event_is_wait(group->event) &&
		    !(loader->needs & PP_NEED_AS_STORED);
	bool offsets = loader->needs & PP_NEED_OFFSETS;

	OP_TRY(find_slice(loader, group, &slice));
	if (!slice)
		return NULL;
	if (loader->needs & (PP_NEED_STACKS | PP_NEED_ARCS))
		OP_TRY(pp_stacks_expect(&loader->stacks, *group, slice));
	if (!wait && (!offsets || keeps_keys(slice)))
		return add_as_stored(loader, slice, group->entries);
	for (struct op_count count; odb_group_next(group, &count);) {
		slice->total = op_add_saturating(slice->total, count.count);
		if (offsets && !add_count(slice, group, &count))
			return op_error_nomem();
		if (wait && !add_wait(loader, slice, group, count))
			return op_error_nomem();
	}
	return NULL;
}

static void note_machine(struct pp_profile *profile, struct odb_session *db)
{
	op_vec_for_each(interval, &odb_session_tables(db)->intervals)
		if (!profile->machine ||
		    (*interval)->start_ms >= profile->machine->start_ms)
			profile->machine = *interval;
}

static struct op_error *load_session(struct loader *loader,
				     const struct pp_session *session)
{
	struct odb_scan scan = { .kinds = 1 << ODB_SAMPLES,
				 .visit = load_group,
				 .context = loader };

	loader->session = session;
	loader->dense_bytes = DENSE_BYTES;
	loader->stacks = (struct pp_stack_loader){
		.needs = loader->needs,
		.frames = { .profile = loader->profile, .session = session },
	};
	if (!(loader->needs & PP_NEED_STACKS))
		loader->stacks.frames.query = loader->query;
	note_machine(loader->profile, session->db);

	struct op_error *err =
		loader->query->by ? pp_grouper_open(&loader->grouper, session,
						    loader->warnings) :
				    NULL;
	if (!err)
		err = loader->needs & PP_NEED_AS_STORED ?
			      odb_session_scan(session->db, &scan) :
			      pp_wait_sites_scan(session->db, &scan,
						 &loader->call);
	if (!err)
		err = drain_slices(loader->profile) ?:
			      pp_stacks_load(&loader->stacks);
	pp_stack_loader_release(&loader->stacks);
	pp_grouper_release(&loader->grouper);
	op_map_release(&loader->owners, NULL);
	return err;
}

/* Fold sleepers away, and fit running and waiting together to the output. */
static struct op_error *plan_waits(struct pp_query *query, unsigned int needs,
				   struct pp_profile *profile)
{
	struct pp_survey survey = { 0 };

	if (!(needs & PP_NEED_AS_STORED))
		OP_TRY(pp_sleepers_survey(query, profile, &survey));
	if (!survey.waits || !survey.running)
		return NULL;

	bool timed = !survey.several_running &&
		     survey.running->unit == ODB_UNIT_NANOSECONDS;
	if (needs & PP_NEED_ONE_AXIS)
		query->merge |= PP_MERGE_CPU | PP_MERGE_TID | PP_MERGE_TGID;
	profile->waits.without_waits = needs & PP_NEED_RUNNING;
	profile->waits.without_running = needs & PP_NEED_WALL_TIME && !timed;
	profile->waits.wall_time = needs & PP_NEED_WALL_TIME && timed;
	profile->in_time |= profile->waits.wall_time;
	return NULL;
}

static struct op_error *check_timed(const struct pp_profile *profile)
{
	op_vec_for_each(column, &profile->columns) {
		const struct odb_event *event = (*column)->event;

		if (!event->period || event->unit != ODB_UNIT_NANOSECONDS)
			return op_error_new(
				0,
				"leave out --seconds, select another with event:NAME, or record with --event=TIMER",
				"the samples of %s stand for no known time",
				event->name);
	}
	return NULL;
}

struct op_error *pp_profile_load(const struct pp_query *query,
				 unsigned int needs,
				 const struct op_warnings *warnings,
				 struct pp_profile *profile)
{
	struct pp_query fitted = *query;
	struct loader loader = { .query = &fitted,
				 .needs = needs,
				 .warnings = warnings,
				 .grouper = { .query = &fitted,
					      .profile = profile },
				 .profile = profile };

	op_progress_stage("reading samples");
	if (!profile->sessions.count)
		OP_TRY(pp_sessions_open(query, warnings, &profile->sessions));
	if (!(needs & PP_NEED_AS_STORED))
		pp_sessions_warn_of_idleness(&profile->sessions, warnings);
	profile->in_time = query->seconds;
	OP_TRY(plan_waits(&fitted, needs, profile));
	op_vec_for_each(session, &profile->sessions)
		OP_TRY(load_session(&loader, session));
	if (!profile->slices.count)
		return op_error_mark(pp_explain_mismatch(query,
							 &profile->sessions),
				     ENODATA);
	if (needs & PP_NEED_ARCS)
		op_vec_for_each(session, &profile->sessions)
			OP_TRY(pp_arcs_load(&fitted, session, profile));
	if (query->seconds)
		OP_TRY(check_timed(profile));
	pp_profile_finish(profile, warnings);
	pp_waits_warn(profile, warnings);
	return NULL;
}
