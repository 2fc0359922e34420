/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Has the server add up the samples of the chosen hosts, and no more of them.
 */
#include <errno.h>
#include <inttypes.h>

#include "libutil/clock.h"
#include "libutil/text.h"
#include "pp/fleet/result.h"
#include "pp/symbols/image.h"

/* Beyond so many minutes, summed over hosts, a page has no timeline. */
#define TIMELINE_MAX_MS (600 * ODB_MINUTE_MS)

struct series_total {
	uint64_t id, start_ms, end_ms, count;
};

enum set {
	SENDERS,
	REJECTED,
	WANTED,
	SETS
};

struct counter {
	struct pp_result *result;
	char *condition; /* for the rows of samples, but not their level */
	struct odb_bytes sets[SETS];
	OP_VEC(struct series_total) series;
};

static void release_counter(struct counter *c)
{
	free(c->condition);
	for (size_t i = 0; i < SETS; i++)
		odb_bytes_release(&c->sets[i]);
	op_vec_release(&c->series);
}
OP_DEFINE_AUTO_VALUE(struct counter, release_counter)

/* If two attempts at one segment both arrived whole, either will do. */
static char *condition_of(const struct pp_result *result)
{
	uint64_t start_ms = result->asked.start_ms;
	uint64_t end_ms = result->asked.end_ms ?: INT64_MAX;

	return op_format(
		"day >= '%s' AND day <= '%s' AND middle_minute >= %llu"
		" AND middle_minute <= %llu AND middle_ms >= %" PRIu64
		" AND middle_ms < %" PRIu64 " AND sender IN senders"
		" AND attempt GLOBAL IN (SELECT min(attempt) FROM batches"
		" WHERE %s GROUP BY origin, host, segment)",
		pp_day_text(result->first_day).at,
		pp_day_text(result->last_day).at, start_ms / ODB_MINUTE_MS,
		end_ms / ODB_MINUTE_MS, start_ms, end_ms, result->batches);
}

/* The values of the column levels that have @level. */
static const char *levels_with(enum pp_level level)
{
	if (level == PP_LEVEL_IMAGE)
		return "1, 3, 5, 7";
	return level == PP_LEVEL_FUNCTION ? "2, 3, 6, 7" : "4, 5, 6, 7";
}

static struct op_error *select_samples(const struct counter *c,
				       const struct pp_field *fields,
				       enum pp_level level, const char *join,
				       const char *keys,
				       struct odb_cursor *rows)
{
	static const char *const names[SETS] = { "senders", "rejected",
						 "wanted" };
	struct pp_http_part sets[SETS];
	size_t count = 0;

	for (size_t i = 0; i < SETS; i++) {
		if (c->sets[i].failed)
			return op_error_nomem();
		if (c->sets[i].count)
			sets[count++] = (struct pp_http_part){
				names[i], pp_numbers_of(&c->sets[i]).bytes
			};
	}
	return pp_server_select(
		c->result->server, (struct pp_select){ fields, sets, count },
		rows,
		"FROM samples %s PREWHERE levels IN (%s) AND %s%s %s GROUP BY %s",
		join, levels_with(level), c->condition,
		c->sets[REJECTED].count ? " AND series NOT IN rejected" : "",
		c->sets[WANTED].count ? "WHERE stack IN wanted" : "", keys);
}

static struct op_error *find_series(struct counter *c)
{
#define OF(expression, member)                                               \
	{                                                                    \
		expression, PP_NUMBER, offsetof(struct series_total, member) \
	}
	static const struct pp_field fields[] = {
		OF("series", id),
		OF("min(start_ms)", start_ms),
		OF("max(end_ms)", end_ms),
		OF("sum(arraySum(counts))", count),
		{ 0 },
	};
#undef OF
	struct pp_result *result = c->result;
	OP_AUTO(op_tally_release) struct op_tally ids = { 0 };
	struct odb_cursor rows = { 0 };

	OP_TRY(select_samples(c, fields, PP_LEVEL_IMAGE, "", "series", &rows));
	result->covered.start_ms = UINT64_MAX;
	for (struct series_total row; pp_row_take(&rows, fields, &row);) {
		if (!op_vec_push(&c->series, row) ||
		    !op_tally_add(&ids, row.id, 1))
			return op_error_nomem();
		result->covered.start_ms =
			OP_MIN(result->covered.start_ms, row.start_ms);
		result->covered.end_ms =
			OP_MAX(result->covered.end_ms, row.end_ms);
	}
	OP_TRY(pp_server_check_end(result->server, rows));
	if (ids.count)
		return pp_result_look_up(result, PP_SERIES, &ids);
	return op_error_mark(
		op_error_new(
			0,
			"widen it: a fleet has whole minutes, and longer spans of what was pushed late",
			"No sample found in that window of time"),
		ENODATA);
}

static bool is_selected(const struct pp_result *result,
			const struct pp_series_row *series)
{
	const struct odb_image image = pp_result_image(result, series->image);
	const struct odb_image application =
		pp_result_image(result, series->application);
	const struct odb_group group = {
		.separate = series->separate,
		.image = &image,
		.application = series->application == series->image ?
				       &image :
				       &application,
		.event = &series->event,
		.cpu = ODB_ALL_CPUS,
	};
	const struct pp_subject subject = pp_subject_of(&group);

	return pp_query_matches(result->query, &subject);
}

/* A wait counts for a caller, and a call graph also shows a function's callees.
 */
static bool is_needed(const struct pp_result *result,
		      const struct pp_series_row *series)
{
	return result->query->grain == PP_GRAIN_CALLS ||
	       odb_event_is_wait(&series->event) || is_selected(result, series);
}

static enum pp_level level_for(enum pp_grain grain)
{
	if (grain == PP_GRAIN_IMAGES)
		return PP_LEVEL_IMAGE;
	return grain == PP_GRAIN_FUNCTIONS ? PP_LEVEL_FUNCTION : PP_LEVEL_STACK;
}

/* As in a session, sleepers are folded away only if other waits are left. */
static bool folds_sleepers(const struct counter *c)
{
	op_vec_for_each(total, &c->series) {
		const struct pp_series_row *series =
			pp_result_get(c->result, PP_SERIES, total->id);

		if (!series->sleeping && is_needed(c->result, series))
			return !c->result->query->show_sleepers;
	}
	return false;
}

static void reject_series(struct counter *c)
{
	struct pp_result *result = c->result;
	struct odb_bytes *rejected = &c->sets[REJECTED];
	bool folds = folds_sleepers(c);
	double folded_us = 0;

	op_vec_for_each(total, &c->series) {
		const struct pp_series_row *series =
			pp_result_get(result, PP_SERIES, total->id);

		if (folds && series->sleeping)
			folded_us += (double)total->count;
		else if (is_needed(result, series))
			continue;
		pp_add_number(rejected, total->id);
	}
	result->level = level_for(result->query->grain);
	/* The report will explain that, from what there is. */
	if (pp_numbers_of(rejected).count == c->series.count) {
		rejected->count = 0;
		result->level = PP_LEVEL_IMAGE;
	}
	if (folded_us > 0)
		op_warn(result->warnings,
			op_error_new(
				0, "--show-sleepers shows them",
				"folded away the threads that only slept, for %.1f s",
				folded_us / OP_US_PER_S));
}

static struct op_error *count_stacks(const struct counter *c, bool by_host,
				     bool by_time)
{
#define OF(expression, member)                                   \
	(struct pp_field)                                        \
	{                                                        \
		expression, PP_NUMBER,                           \
			offsetof(struct pp_result_count, member) \
	}
	struct pp_result *result = c->result;
	struct pp_field fields[6] = { OF("sum(amount)", count),
				      OF("stack", stack) };
	size_t count = 2;

	if (by_host)
		fields[count++] = OF("sender", sender);
	if (by_time) {
		fields[count++] = OF("start_ms", start_ms);
		fields[count++] = OF("end_ms", end_ms);
	}
#undef OF

	OP_AUTO(free) char *keys = pp_fields_text(fields + 1, false);
	OP_AUTO(op_tally_release) struct op_tally ids = { 0 };
	struct odb_cursor rows = { 0 };
	if (!keys)
		return op_error_nomem();

	OP_TRY(select_samples(c, fields, result->level,
			      "ARRAY JOIN stacks AS stack, counts AS amount",
			      keys, &rows));
	result->counts.count = 0;
	for (struct pp_result_count row = { 0 };
	     pp_row_take(&rows, fields, &row);)
		if (!op_vec_push(&result->counts, row) ||
		    !op_tally_add(&ids, row.stack, 1))
			return op_error_nomem();
	return pp_server_check_end(result->server, rows) ?:
		       pp_result_look_up(result, PP_STACKS, &ids);
}

static bool may_be_shown(const struct pp_result *result, uint64_t id)
{
	const struct pp_search *search = &result->query->search;
	const struct pp_stack_row *stack = pp_result_get(result, PP_STACKS, id);

	for (size_t i = 0; i < stack->functions.count; i++) {
		const struct pp_function_row *function =
			pp_result_get(result, PP_FUNCTIONS,
				      pp_array_at(&stack->functions, i));

		if (search->shows(search->view, *function->name ?
							function->name :
							PP_NO_SYMBOL_NAME))
			return true;
	}
	return false;
}

/* Of a few functions on many hosts, only those functions are worth sending. */
static struct op_error *count_by_host(struct counter *c, bool by_time)
{
	struct pp_result *result = c->result;
	struct odb_bytes *wanted = &c->sets[WANTED];

	if (!result->query->few_symbols)
		return count_stacks(c, true, by_time);
	OP_TRY(count_stacks(c, false, false));
	op_vec_for_each(count, &result->counts)
		if (may_be_shown(result, count->stack))
			pp_add_number(wanted, count->stack);
	return wanted->count || wanted->failed ?
		       count_stacks(c, true, by_time) :
		       NULL;
}

struct op_error *pp_result_count(struct pp_result *result)
{
	OP_AUTO(release_counter)
	struct counter c = { .result = result,
			     .condition = condition_of(result) };
	bool by_time = result->query->grain == PP_GRAIN_TIMELINE &&
		       result->recorded_ms <= TIMELINE_MAX_MS;
	if (!c.condition)
		return op_error_nomem();

	op_map_for_each(entry, &result->hosts)
		pp_add_number(&c.sets[SENDERS], *(const uint64_t *)entry->key);
	OP_TRY(find_series(&c));
	reject_series(&c);
	return result->query->by == PP_BY_HOST ?
		       count_by_host(&c, by_time) :
		       count_stacks(&c, false, by_time);
}
