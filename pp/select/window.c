/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/select/window.h"

#include <ctype.h>
#include <string.h>

#include "libutil/clock.h"
#include "libutil/moment.h"
#include "libutil/text.h"
#include "pp/select/list.h"

#define HALF_A_DAY_MS (12LL * 3600 * 1000)

/* Read once, so that { until:5m } and { since:5m } meet. */
static uint64_t now_ms(void)
{
	static uint64_t now;

	now = now ?: op_wall_ms();
	return now;
}

/* Of the marks with one name, the latest counts. */
static bool find_mark(const struct pp_session *session, const char *name,
		      int64_t *ret)
{
	bool found = false;

	if (!session->db)
		return false;
	op_vec_for_each(mark, &odb_session_tables(session->db)->marks) {
		if (strcmp((*mark)->name, name) == 0) {
			*ret = (int64_t)(*mark)->time_ms;
			found = true;
		}
	}
	return found;
}

static struct op_error *no_such_time(const struct pp_session *session,
				     const char *text)
{
	OP_AUTO(pp_list_release) struct pp_list marks = { 0 };

	if (!session->db)
		return op_error_new(
			0, "give one such as 2026-03-01T03:00, 03:00 or 15m",
			"'%s' is not a time, and a fleet has no marks", text);
	op_vec_for_each(mark, &odb_session_tables(session->db)->marks)
		pp_list_add(&marks, (*mark)->name);
	return op_error_advise(
		op_error_new(0, NULL,
			     "'%s' is neither a time nor a mark of session %s",
			     text, op_base_name(session->path)),
		"give a time such as 2026-03-01T03:00, 03:00 or 15m, or %s%s",
		marks.values.count ? "one of the marks " :
				     "make a mark with opcontrol --mark=NAME",
		marks.values.count ? pp_list_text(&marks) : "");
}

/*
 * A time of day is the latest such in the recording. Failing that, a start on
 * its first day comes before it and an end on its last day after it, as the
 * clock reads; any other is the nearest.
 */
static int64_t place(const struct op_moment *moment, enum pp_tag tag,
		     struct odb_span recorded)
{
	int64_t first = (int64_t)recorded.start_ms,
		last = (int64_t)recorded.end_ms;
	int days = op_moment_ms(moment, last, 0) > last ? -1 : 0;
	int64_t before = op_moment_ms(moment, last, days);
	int64_t after = op_moment_ms(moment, last, days + 1);

	if (before >= first)
		return before;
	if (tag == PP_TAG_SINCE && before == op_moment_ms(moment, first, 0))
		return before;
	if (tag == PP_TAG_UNTIL && days)
		return after;
	return first - before <= after - last ? before : after;
}

struct bound {
	int64_t time_ms; /* 0 if there is none */
	bool lacks_day;
	struct op_moment moment;
};

static struct op_error *find_bound(const struct pp_session *session,
				   const struct pp_spec *spec, enum pp_tag tag,
				   struct bound *ret)
{
	const struct op_strings *values = &spec->values[tag];
	if (!values->count)
		return NULL;

	const char *text = values->at[0];
	uint64_t ago_ns;
	int64_t time = 0;

	if (!find_mark(session, text, &time)) {
		if (op_moment_parse(text, &ret->moment)) {
			time = place(&ret->moment, tag, session->recorded);
			ret->lacks_day = !ret->moment.has_date;
		} else if (isalpha((unsigned char)text[strlen(text) - 1]) &&
			   op_duration_parse(text + (text[0] == '-'), &ago_ns))
			time = (int64_t)now_ms() -
			       (int64_t)(ago_ns / OP_NS_PER_MS);
		else
			return no_such_time(session, text);
	}
	ret->time_ms = OP_MAX(time, 1);
	return NULL;
}

/*
 * Move @bound to the first such time of day after @other, or with a @direction
 * of -1 the last before it. Where all is within half a day, bounds that are the
 * wrong way round are a slip, and no other day is meant.
 */
static void place_beside(struct bound *bound, int64_t other_ms, int direction,
			 struct odb_span recorded)
{
	int64_t time = op_moment_ms(&bound->moment, other_ms, 0);
	int64_t first = OP_MIN((int64_t)recorded.start_ms, other_ms);
	int64_t last = OP_MAX((int64_t)recorded.end_ms, other_ms);

	if ((time - other_ms) * direction <= 0) {
		if (last - first <= HALF_A_DAY_MS)
			return;
		time = op_moment_ms(&bound->moment, other_ms, direction);
	}
	bound->time_ms = OP_MAX(time, 1);
}

struct op_error *pp_window_find(const struct pp_spec *spec,
				struct pp_session *session)
{
	struct bound since = { 0 }, until = { 0 };
	char start[OP_MOMENT_SIZE], end[OP_MOMENT_SIZE];

	OP_TRY(find_bound(session, spec, PP_TAG_SINCE, &since));
	OP_TRY(find_bound(session, spec, PP_TAG_UNTIL, &until));
	if (until.lacks_day && since.time_ms)
		place_beside(&until, since.time_ms, 1, session->recorded);
	else if (since.lacks_day && until.time_ms)
		place_beside(&since, until.time_ms, -1, session->recorded);
	if (until.time_ms && until.time_ms < since.time_ms)
		return op_error_new(0, "exchange them",
				    "since: (%s) is later than until: (%s)",
				    op_moment_text(since.time_ms, start),
				    op_moment_text(until.time_ms, end));
	session->asked = (struct odb_span){ since.time_ms, until.time_ms };
	return NULL;
}

static struct op_error *stretch(void *context, struct odb_group *group)
{
	struct odb_span *span = context;

	span->start_ms = OP_MIN(span->start_ms, group->start_ms);
	span->end_ms = OP_MAX(span->end_ms, group->end_ms);
	return NULL;
}

/* Widen @span to the whole of each stored span that overlaps it. */
static struct op_error *widen(const struct pp_session *session,
			      struct odb_span *span)
{
	const struct odb_scan scan = { .kinds = 1 << ODB_SAMPLES,
				       .since_ms = span->start_ms,
				       .until_ms = span->end_ms,
				       .whole = true,
				       .visit = stretch,
				       .context = span };

	return odb_session_scan(session->db, &scan);
}

/*
 * The end of the latest interval, which after a step of the clock is not the
 * highest time. However short @last_ms is, the last stored span counts.
 */
static struct op_error *find_end(uint64_t last_ms, struct pp_session *session)
{
	const struct odb_tables *tables = odb_session_tables(session->db);
	size_t count = tables->intervals.count;
	uint64_t end_ms = count ? tables->intervals.at[count - 1]->end_ms : 0;
	struct odb_span last = { end_ms - OP_MIN(end_ms, 1), end_ms };

	OP_TRY(widen(session, &last));
	session->asked.start_ms =
		OP_MIN(last.start_ms, end_ms - OP_MIN(end_ms, last_ms));
	session->asked.end_ms = end_ms + 1;
	return NULL;
}

static struct op_error *narrow(const struct pp_spec *spec,
			       struct pp_session *session)
{
	session->recorded = odb_session_span(session->db);
	if (pp_spec_has_bounds(spec) && !session->recorded.end_ms &&
	    odb_session_tables(session->db)->images.count)
		return op_error_new(
			0, "leave out since: and until:",
			"session %s does not say when its samples were taken, as no classic one does",
			op_base_name(session->path));
	OP_TRY(pp_spec_has_bounds(spec) ? pp_window_find(spec, session) :
					  find_end(spec->last_ms, session));
	session->narrowed = true;
	return odb_session_narrow(session->db, session->asked,
				  &session->covered);
}

struct op_error *pp_sessions_narrow(const struct pp_spec *spec,
				    struct pp_sessions *sessions)
{
	if (pp_spec_has_bounds(spec) || spec->last_ms)
		op_vec_for_each(session, sessions)
			OP_TRY(session->narrowed ? NULL :
						   narrow(spec, session));
	return NULL;
}

/* NULL unless the window of @session is too small a part of a stored span. */
static struct op_error *explain_coarseness(const struct pp_session *session)
{
	const struct odb_span asked = { session->asked.start_ms,
					session->asked.end_ms ?:
						session->recorded.end_ms };
	struct odb_span stored = asked;
	char start[OP_MOMENT_SIZE], end[OP_MOMENT_SIZE];

	if (asked.start_ms > asked.end_ms)
		return NULL;
	OP_TRY(widen(session, &stored));
	if (stored.start_ms == asked.start_ms && stored.end_ms == asked.end_ms)
		return NULL;
	return op_error_advise(
		op_error_new(
			0, NULL,
			"No sample found in that window of time: session %s stores that time only in longer spans",
			op_base_name(session->path)),
		"widen it to since:%s until:%s",
		op_moment_text(OP_MAX(stored.start_ms,
				      session->recorded.start_ms),
			       start),
		op_moment_text(stored.end_ms, end));
}

static void describe(const struct pp_session *session, struct pp_list *list)
{
	char start[OP_MOMENT_SIZE], end[OP_MOMENT_SIZE];
	OP_AUTO(free)
	char *span =
		op_format("session %s was recorded from %s to %s",
			  op_base_name(session->path),
			  op_moment_text(session->recorded.start_ms, start),
			  op_moment_text(session->recorded.end_ms, end));

	pp_list_add(list, span ?: "");
	if (odb_session_expired_ms(session->db))
		pp_list_add(list, "earlier samples have expired");
	op_vec_for_each(mark, &odb_session_tables(session->db)->marks) {
		OP_AUTO(free)
		char *text = op_format("mark %s at %s", (*mark)->name,
				       op_moment_text((*mark)->time_ms, start));

		pp_list_add(list, text ?: "");
	}
}

struct op_error *pp_explain_empty_window(const struct pp_sessions *sessions)
{
	OP_AUTO(pp_list_release) struct pp_list facts = { 0 };

	op_vec_for_each(session, sessions) {
		if (!session->narrowed ||
		    !odb_session_tables(session->db)->ledger.stored)
			continue;
		OP_TRY(explain_coarseness(session));
		describe(session, &facts);
	}
	if (!facts.values.count)
		return NULL;
	return op_error_new(0, "choose a time when there was work to record",
			    "No sample found in that window of time: %s",
			    pp_list_text(&facts));
}

void pp_window_print(FILE *out, const char *prefix,
		     const struct pp_session *session)
{
	const struct odb_span *span = &session->covered;
	char start[OP_MOMENT_SIZE], end[OP_MOMENT_SIZE];

	if (!session->narrowed)
		return;
	fputs(prefix, out);
	if (span->end_ms)
		fprintf(out, "Covers %s to %s (%.3f s) of session ",
			op_moment_text(span->start_ms, start),
			op_moment_text(span->end_ms, end),
			(double)(span->end_ms - span->start_ms) / 1000);
	else
		fputs("Covers nothing of session ", out);
	op_print_text(out, op_base_name(session->path));
	fputc('\n', out);
}

void pp_windows_print(FILE *out, const char *prefix,
		      const struct pp_sessions *sessions)
{
	op_vec_for_each(session, sessions)
		pp_window_print(out, prefix, session);
}
