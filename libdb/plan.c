/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "libdb/plan.h"

#include "libdb/queue.h"

#define DAY_MS (24 * ODB_HOUR_MS)
#define LIVE_MS (5 * ODB_MINUTE_MS)
#define LIVE_BYTES (8ULL << 20)
/* The next flush belongs where its middle is. */
#define HALF_A_FLUSH_MS 2500
#define USUAL_BYTES (1ULL << 30)
/* A segment is dropped whole, so it is at most this part of each limit. */
#define PARTS_OF_SIZE 16
#define PARTS_OF_AGE 8

/*
 * Segments from the level @from rise to @to when they are @age_ms old, or else,
 * oldest first, while they take more than one of @parts of the size. Those of
 * one period become one.
 */
static const struct rule {
	enum odb_level from, to;
	uint64_t age_ms, parts, period_ms;
} rules[] = {
	{ ODB_LEVEL_RAW, ODB_LEVEL_HOURS, 2 * DAY_MS, 0, ODB_HOUR_MS },
	{ ODB_LEVEL_RAW, ODB_LEVEL_NAMES, 2 * ODB_HOUR_MS, 0, ODB_HOUR_MS },
	{ ODB_LEVEL_RAW, ODB_LEVEL_NAMES, 0, 64, 0 },
	{ ODB_LEVEL_RAW, ODB_LEVEL_MINUTES, 15 * ODB_MINUTE_MS, 0, 0 },
	{ ODB_LEVEL_NAMES, ODB_LEVEL_HOURS, 0, 16, ODB_HOUR_MS },
	{ ODB_LEVEL_HOURS, ODB_LEVEL_DAYS, 2 * DAY_MS, 0, DAY_MS },
};

struct planner {
	const struct odb_segment *segments;
	size_t count;
	uint64_t *bytes; /* of each, and then of the live one */
	uint64_t total;
	const struct odb_limits *limits;
	const struct odb_queue *queue;
	uint64_t now_ms;
};

static uint64_t size_of(const struct odb_limits *limits)
{
	return limits->max_bytes ?: USUAL_BYTES;
}

static uint64_t live_bytes_max(const struct odb_limits *limits)
{
	return OP_MIN(LIVE_BYTES, size_of(limits) / PARTS_OF_SIZE);
}

static uint64_t length_max_ms(const struct odb_limits *limits)
{
	return limits->max_age_ms ? limits->max_age_ms / PARTS_OF_AGE + 1 :
				    UINT64_MAX;
}

bool odb_plan_cuts(const struct odb_commit *commit,
		   const struct odb_limits *limits, uint64_t now_ms)
{
	const struct odb_file live = odb_live_extent(commit);
	uint64_t period_ms = OP_MIN(LIVE_MS, length_max_ms(limits));
	uint64_t next_ms = now_ms + HALF_A_FLUSH_MS;

	if (!live.end_ms)
		return false;
	if (live.length >= live_bytes_max(limits) || next_ms < live.end_ms)
		return true;
	/* A short recording stays in one piece, whenever it began. */
	if (!commit->segments.count && now_ms < live.start_ms + period_ms)
		return false;
	return next_ms / period_ms !=
	       (live.start_ms + HALF_A_FLUSH_MS) / period_ms;
}

static bool is_older(const struct planner *p, uint64_t time_ms, uint64_t age_ms)
{
	return time_ms <= p->now_ms && p->now_ms - time_ms >= age_ms;
}

static struct odb_plan drop_by_age(const struct planner *p)
{
	uint64_t age_ms = p->limits->max_age_ms;
	struct odb_plan plan = { .drop = true };

	for (size_t i = 0; age_ms && i < p->count && plan.end == i; i++) {
		if (is_older(p, p->segments[i].end_ms, age_ms))
			plan.end++;
		/* One that a wrong clock has dated must not shield the rest. */
		else if (plan.first == i && p->segments[i].end_ms > p->now_ms)
			plan.first = ++plan.end;
	}
	return plan;
}

/* The latest samples stay in any case. */
static struct odb_plan drop_by_size(const struct planner *p, uint64_t spare)
{
	uint64_t max = p->limits->max_bytes, total = p->total;
	struct odb_plan plan = { .drop = true };

	while (max && total > max - spare && plan.end + 1 < p->count)
		total -= p->bytes[plan.end++];
	return plan;
}

/* What was recorded under no limit may fit once it is compacted. */
static struct odb_plan shrink_giant(const struct planner *p)
{
	uint64_t max = p->limits->max_bytes;
	bool giant = max && p->total > max && p->bytes[0] > max / 2 &&
		     p->bytes[0] > 2 * LIVE_BYTES &&
		     p->segments[0].level < ODB_LEVEL_HOURS;

	return (struct odb_plan){ .end = giant, .level = ODB_LEVEL_HOURS };
}

static uint64_t period_of(const struct odb_segment *segment, uint64_t period_ms)
{
	return (segment->start_ms / 2 + segment->end_ms / 2) / period_ms;
}

static bool is_below(const struct rule *rule, const struct odb_segment *segment)
{
	return segment->level >= rule->from && segment->level < rule->to;
}

/* Whether segment @other may join @first, in what has *@bytes so far. */
static bool joins(const struct planner *p, const struct rule *rule,
		  size_t first, size_t other, uint64_t *bytes)
{
	const struct odb_segment *segment = &p->segments[other];

	if (!rule->period_ms || rule->period_ms > length_max_ms(p->limits) ||
	    segment->level < rule->from || segment->level > rule->to ||
	    !odb_queue_allows_merge(p->queue, &p->segments[first], segment) ||
	    period_of(segment, rule->period_ms) !=
		    period_of(&p->segments[first], rule->period_ms) ||
	    *bytes + p->bytes[other] > size_of(p->limits) / PARTS_OF_SIZE)
		return false;
	*bytes += p->bytes[other];
	return true;
}

static bool is_due(const struct planner *p, const struct rule *rule,
		   const struct odb_segment *segment)
{
	uint64_t period_ms = rule->period_ms;

	return is_older(p,
			period_ms ? (period_of(segment, period_ms) + 1) *
					    period_ms :
				    0,
			rule->age_ms) &&
	       is_older(p, segment->end_ms, rule->age_ms);
}

static bool is_crowded(const struct planner *p, const struct rule *rule)
{
	uint64_t bytes = 0;

	for (size_t i = 0; i < p->count; i++)
		bytes += is_below(rule, &p->segments[i]) ? p->bytes[i] : 0;
	return bytes > size_of(p->limits) / rule->parts;
}

static struct odb_plan apply(const struct planner *p, const struct rule *rule)
{
	size_t i = rule->parts && !is_crowded(p, rule) ? p->count : 0;

	while (i < p->count &&
	       !(is_below(rule, &p->segments[i]) &&
		 (rule->parts || is_due(p, rule, &p->segments[i]))))
		i++;
	if (i == p->count)
		return (struct odb_plan){ 0 };

	struct odb_plan plan = { .first = i, .end = i + 1, .level = rule->to };
	uint64_t bytes = p->bytes[i];
	if (i && joins(p, rule, i, i - 1, &bytes))
		plan.first--;
	while (plan.end < p->count && joins(p, rule, i, plan.end, &bytes))
		plan.end++;
	return plan;
}

static bool take(struct odb_plan *ret, struct odb_plan plan)
{
	*ret = plan;
	return plan.first < plan.end;
}

/* Near the limit, merging comes first; room is left for the live segment. */
static struct odb_plan choose(const struct planner *p)
{
	struct odb_plan plan;

	if (take(&plan, drop_by_age(p)) || take(&plan, shrink_giant(p)) ||
	    take(&plan, drop_by_size(p, 0)))
		return plan;
	for (size_t i = 0; i < OP_COUNT(rules); i++)
		if (take(&plan, apply(p, &rules[i])))
			return plan;
	return drop_by_size(p, live_bytes_max(p->limits));
}

bool odb_plan_make(const struct odb_commit *commit,
		   const struct odb_limits *limits, uint64_t now_ms,
		   struct odb_plan *ret)
{
	OP_AUTO(free)
	uint64_t *bytes = calloc(commit->segments.count + 1, sizeof(*bytes));
	struct planner p = { .segments = commit->segments.at,
			     .count = commit->segments.count,
			     .bytes = bytes,
			     .limits = limits,
			     .queue = &commit->state.queue,
			     .now_ms = now_ms };
	if (!bytes)
		return false;

	op_vec_for_each(file, &commit->files) {
		bytes[odb_segment_of(commit, *file)] += odb_file_bytes(*file);
		p.total += odb_file_bytes(*file);
	}
	*ret = p.count ? choose(&p) : (struct odb_plan){ 0 };
	return true;
}
