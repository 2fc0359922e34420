/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/compare/comparison.h"

#include <math.h>
#include <string.h>

#include "pp/compare/costs.h"
#include "pp/compare/meters.h"
#include "pp/model/load.h"
#include "pp/select/list.h"
#include "pp/select/series.h"

/* Between these, no amount divided by a count of work overflows. */
#define LEAST_WORK 1e-30
#define MOST_WORK 1e30
#define LIKE_WINDOWS 1.1

static struct op_error *parse_work(const struct odb_label *label, double *ret)
{
	char *end;

	*ret = strtod(label->value, &end);
	if (end != label->value && !*end && *ret >= LEAST_WORK &&
	    *ret <= MOST_WORK)
		return NULL;
	return op_error_new(
		0, "give it the count of work done, with opcontrol --label",
		"its label '%s' is '%s', which is not a number above zero",
		label->key, label->value);
}

static struct op_error *read_work(struct pp_run *run, const char *key)
{
	OP_AUTO(pp_list_release) struct pp_list known = { 0 };

	op_vec_for_each(label,
			&odb_session_tables(pp_run_session(run)->db)->labels) {
		if (strcmp((*label)->key, key) == 0)
			return parse_work(*label, &run->work);
		pp_list_add(&known, (*label)->key);
	}
	return op_error_advise(
		op_error_new(0, NULL, "it has no label '%s'%s%s", key,
			     known.values.count ? ", only " : "",
			     known.values.count ? pp_list_text(&known) : ""),
		"record with --label %s=COUNT, or add that with opcontrol --label",
		key);
}

/* The new run takes @session over. */
static struct op_error *add_run(struct pp_comparison *comparison,
				struct pp_session *session,
				const struct pp_query *query,
				const struct op_warnings *warnings)
{
	if (!op_vec_push(&comparison->runs, (struct pp_run){ .work = 1 }))
		return op_error_nomem();

	struct pp_run *run = &comparison->runs.at[comparison->runs.count - 1];
	if (!op_vec_push(&run->profile.sessions, *session))
		return op_error_nomem();
	*session = (struct pp_session){ 0 };

	unsigned int needs = PP_NEED_OFFSETS | PP_NEED_STACKS;

	/* Which sleepers to leave out depends on the other runs. */
	run->profile.waits.only_marked = true;
	if (pp_session_has_waits(pp_run_session(run)))
		needs |= PP_NEED_THREADS;

	struct op_error *err =
		pp_profile_load(query, needs, warnings, &run->profile);
	if (!err && comparison->per)
		err = read_work(run, comparison->per);
	if (!err && comparison->per && pp_run_session(run)->narrowed)
		op_warn(warnings,
			op_error_new(
				0,
				"save each part as a session with its own label",
				"the label '%s' counts the work of the whole session, not of since: and until:",
				comparison->per));
	return op_error_wrap(err, "session %s", pp_run_session(run)->path);
}

struct op_error *pp_comparison_load(struct pp_comparison *comparison,
				    enum pp_side side,
				    const struct pp_query *query,
				    const struct op_warnings *warnings)
{
	struct pp_sessions sessions = { 0 };
	struct op_error *err = pp_series_open_apart(query, warnings, &sessions);

	for (size_t i = 0; !err && i < sessions.count; i++)
		err = add_run(comparison, &sessions.at[i], query, warnings);
	comparison->run_counts[side] = sessions.count;
	pp_sessions_release(&sessions);
	return err;
}

void pp_readings_add(const struct pp_comparison *comparison,
		     struct pp_reading *sum, const struct pp_reading *part)
{
	for (size_t i = 0; i < comparison->runs.count; i++) {
		sum[i].amount += part[i].amount;
		sum[i].ticks = sum[i].grain > 0 ?
				       fmin(sum[i].ticks, part[i].ticks) :
				       part[i].ticks;
		sum[i].grain = fmax(sum[i].grain, part[i].grain);
	}
}

double pp_share_of(const struct pp_comparison *comparison,
		   const struct pp_reading *part,
		   const struct pp_reading *whole)
{
	double parts = 0, wholes = 0;

	for (size_t i = 0; i < comparison->runs.count; i++) {
		parts += part[i].amount;
		wholes += whole[i].amount;
	}
	return wholes > 0 ? parts / wholes : 1;
}

struct pp_change pp_change_of_part(const struct pp_comparison *comparison,
				   const struct pp_reading *part,
				   const struct pp_reading *whole, double risk)
{
	return pp_change_between(part, comparison->run_counts,
				 risk * pp_share_of(comparison, part, whole),
				 PP_DRIFT);
}

/* Time comes first, whether running or waiting; then each other event. */
static const struct pp_meter *group_of(const struct pp_cost *cost)
{
	return cost->meter->unit == PP_NANOSECONDS ? NULL : cost->meter;
}

static int by_change(const void *left, const void *right)
{
	const struct pp_cost *a = left, *b = right;

	return OP_COMPARE((uintptr_t)group_of(a), (uintptr_t)group_of(b)) ?:
		       OP_COMPARE(fabs(pp_growth(&b->change)), fabs(pp_growth(&a->change))) ?:
		       OP_COMPARE(b->change.after, a->change.after) ?:
		       strcmp(a->name ?: "", b->name ?: "")   ?:
		       strcmp(a->group ?: "", b->group ?: "") ?:
		       strcmp(a->image->record->path, b->image->record->path) ?:
		       OP_COMPARE(a->meter, b->meter);
}

static struct op_error *find_wall(struct pp_comparison *comparison)
{
	OP_AUTO(free)
	struct pp_reading *sum = calloc(comparison->runs.count, sizeof(*sum));
	size_t clocks = 0, waits = 0;
	if (!sum)
		return op_error_nomem();

	op_vec_for_each(meter, &comparison->meters) {
		if (meter->unit != PP_NANOSECONDS)
			continue;
		++*(meter->waiting ? &waits : &clocks);
		pp_readings_add(comparison, sum, meter->readings);
	}
	comparison->has_wall = clocks == 1 && waits;
	comparison->wall = pp_change_of_part(comparison, sum, sum, PP_RISK);
	return NULL;
}

/* A shorter window would pass for less work. */
static void warn_of_windows(const struct pp_comparison *comparison,
			    const struct op_warnings *warnings)
{
	double shortest = INFINITY, longest = 0;

	op_vec_for_each(run, &comparison->runs) {
		const struct pp_session *session = pp_run_session(run);
		double ms = (double)(session->covered.end_ms -
				     session->covered.start_ms);

		if (!session->narrowed)
			return;
		shortest = fmin(shortest, ms);
		longest = fmax(longest, ms);
	}
	if (longest > LIKE_WINDOWS * shortest)
		op_warn(warnings,
			op_error_new(
				0,
				"unless they hold the same work, compare shares, without --absolute",
				"the windows of time differ in length, from %.3f s to %.3f s",
				shortest / 1000, longest / 1000));
}

struct op_error *pp_comparison_finish(struct pp_comparison *comparison,
				      const struct pp_search *search,
				      const struct op_warnings *warnings)
{
	OP_TRY(pp_meters_find(comparison));
	warn_of_windows(comparison, warnings);
	op_vec_for_each(run, &comparison->runs)
		OP_TRY(pp_profile_name(&run->profile, search, warnings));
	OP_TRY(pp_costs_find(comparison));
	if (comparison->counts_sleepers)
		op_warn(warnings,
			op_error_new(
				0, NULL,
				"sleepers count all the same where other threads wait as long"));
	if (!comparison->costs.count)
		return op_error_new(
			0,
			"give exact names, as opreport -l --demangle=none shows them",
			"no sample is in the selected symbols");
	op_vec_for_each(cost, &comparison->costs)
		pp_readings_add(comparison, cost->meter->readings,
				cost->readings);
	op_vec_for_each(meter, &comparison->meters)
		meter->change = pp_change_of_part(comparison, meter->readings,
						  meter->readings, PP_RISK);
	op_vec_for_each(cost, &comparison->costs)
		cost->change = pp_change_of_part(comparison, cost->readings,
						 cost->meter->readings,
						 PP_RISK);
	op_vec_sort(&comparison->costs, by_change);
	return find_wall(comparison);
}

bool pp_cost_is_shown(const struct pp_comparison *comparison,
		      const struct pp_cost *cost)
{
	const struct pp_change *whole =
		comparison->has_wall && !group_of(cost) ? &comparison->wall :
							  &cost->meter->change;

	return cost->blamed ||
	       100 * fabs(pp_growth(&cost->change)) >=
		       comparison->view->threshold *
			       fmax(whole->before, whole->after);
}

void pp_comparison_release(struct pp_comparison *comparison)
{
	op_vec_for_each(cost, &comparison->costs) {
		free(cost->name);
		free(cost->mangled);
		free(cost->caller);
		free(cost->readings);
	}
	op_vec_for_each(meter, &comparison->meters)
		free(meter->readings);
	op_vec_for_each(run, &comparison->runs)
		pp_profile_release(&run->profile);
	op_vec_for_each(kept, &comparison->kept)
		free(*kept);
	op_vec_release(&comparison->kept);
	op_vec_release(&comparison->costs);
	op_vec_release(&comparison->meters);
	op_vec_release(&comparison->runs);
}
