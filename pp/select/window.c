/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/select/window.h"

#include <ctype.h>
#include <string.h>

#include "libutil/clock.h"
#include "libutil/moment.h"
#include "libutil/text.h"
#include "pp/select/list.h"

#define HALF_A_DAY_MS (12ULL * 3600 * 1000)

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
 * A time of day is the latest such in the recording, or else the nearest to it.
 * Where there are several, an end is the first after its start.
 */
static int64_t place(const struct op_moment *moment, struct odb_span recorded,
		     uint64_t after_ms)
{
	int64_t first = (int64_t)recorded.start_ms,
		last = (int64_t)recorded.end_ms;

	if (after_ms && recorded.end_ms - recorded.start_ms > HALF_A_DAY_MS) {
		int64_t time = op_moment_ms(moment, after_ms, 0);

		return time > (int64_t)after_ms ?
			       time :
			       op_moment_ms(moment, after_ms, 1);
	}

	int days = op_moment_ms(moment, last, 0) > last ? -1 : 0;
	int64_t before = op_moment_ms(moment, last, days);
	int64_t after = op_moment_ms(moment, last, days + 1);
	return first - before <= after - last ? before : after;
}

/* *@ret stays 0 if @values has no bound. */
static struct op_error *find_bound(const struct pp_session *session,
				   const struct op_strings *values,
				   uint64_t after_ms, uint64_t *ret)
{
	if (!values->count)
		return NULL;

	const char *text = values->at[0];
	struct op_moment moment;
	uint64_t ago_ns;
	int64_t time = 0;

	if (!find_mark(session, text, &time)) {
		if (op_moment_parse(text, &moment))
			time = place(&moment, session->recorded, after_ms);
		else if (isalpha((unsigned char)text[strlen(text) - 1]) &&
			 op_duration_parse(text + (text[0] == '-'), &ago_ns))
			time = (int64_t)now_ms() -
			       (int64_t)(ago_ns / OP_NS_PER_MS);
		else
			return no_such_time(session, text);
	}
	*ret = OP_MAX(time, 1);
	return NULL;
}

static struct op_error *narrow(const struct pp_spec *spec,
			       struct pp_session *session)
{
	struct odb_span window = { 0 };
	char start[OP_MOMENT_SIZE], end[OP_MOMENT_SIZE];

	session->recorded = odb_session_span(session->db);
	if (!session->recorded.end_ms &&
	    odb_session_tables(session->db)->images.count)
		return op_error_new(
			0, "leave out since: and until:",
			"session %s does not say when its samples were taken, as no classic one does",
			op_base_name(session->path));
	OP_TRY(find_bound(session, &spec->values[PP_TAG_SINCE], 0,
			  &window.start_ms));
	OP_TRY(find_bound(session, &spec->values[PP_TAG_UNTIL], window.start_ms,
			  &window.end_ms));
	if (window.end_ms && window.end_ms < window.start_ms)
		return op_error_new(0, "exchange them",
				    "since: (%s) is later than until: (%s)",
				    op_moment_text(window.start_ms, start),
				    op_moment_text(window.end_ms, end));
	session->narrowed = true;
	return odb_session_narrow(session->db, window, &session->covered);
}

struct op_error *pp_sessions_narrow(const struct pp_spec *spec,
				    struct pp_sessions *sessions)
{
	if (spec->values[PP_TAG_SINCE].count ||
	    spec->values[PP_TAG_UNTIL].count)
		op_vec_for_each(session, sessions)
			OP_TRY(session->narrowed ? NULL :
						   narrow(spec, session));
	return NULL;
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

	op_vec_for_each(session, sessions)
		if (session->narrowed &&
		    odb_session_tables(session->db)->ledger.stored)
			describe(session, &facts);
	if (!facts.values.count)
		return NULL;
	return op_error_new(
		0,
		"widen it: except at marks, samples are stored in spans of 5 seconds",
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
