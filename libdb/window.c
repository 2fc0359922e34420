/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Narrows an open session to a time. */
#include "libdb/reader.h"

struct survey {
	const struct odb_session *session;
	struct odb_span free; /* of the spans that are left out */
	struct odb_span taken; /* by those that are not */
};

struct odb_span odb_session_span(const struct odb_session *session)
{
	struct odb_span span = { 0 };

	op_vec_for_each(at, &session->catalog.tables.intervals) {
		if (!span.end_ms || (*at)->start_ms < span.start_ms)
			span.start_ms = (*at)->start_ms;
		span.end_ms = OP_MAX(span.end_ms, (*at)->end_ms);
	}
	return span;
}

static uint64_t middle_of(const struct odb_group *group)
{
	return group->start_ms + (group->end_ms - group->start_ms) / 2;
}

bool odb_session_covers(const struct odb_session *session,
			const struct odb_group *group)
{
	const struct odb_span *window =
		odb_group_follows(group) ? &session->reach : &session->window;

	return middle_of(group) >= window->start_ms &&
	       (!window->end_ms || middle_of(group) < window->end_ms);
}

static struct op_error *survey_group(void *context, struct odb_group *group)
{
	struct survey *s = context;

	if (odb_group_follows(group))
		return NULL;
	if (odb_session_covers(s->session, group)) {
		s->taken.start_ms = OP_MIN(s->taken.start_ms, group->start_ms);
		s->taken.end_ms = OP_MAX(s->taken.end_ms, group->end_ms);
	} else if (middle_of(group) < s->session->window.start_ms) {
		s->free.start_ms = OP_MAX(s->free.start_ms, group->end_ms);
	} else {
		s->free.end_ms = OP_MIN(s->free.end_ms, group->start_ms);
	}
	return NULL;
}

static void cut_intervals(struct odb_tables *tables, struct odb_span span)
{
	size_t kept = 0;

	op_vec_for_each(at, &tables->intervals) {
		struct odb_interval *interval = (struct odb_interval *)*at;

		interval->start_ms = OP_MAX(interval->start_ms, span.start_ms);
		interval->end_ms = OP_MIN(interval->end_ms, span.end_ms);
		if (interval->start_ms < interval->end_ms)
			tables->intervals.at[kept++] = interval;
	}
	tables->intervals.count = kept;
}

/* The clock may since have been set back to before what expired. */
static uint64_t horizon_ms(const struct odb_session *session)
{
	const struct odb_commit *commit = &session->snapshot.commit;
	uint64_t time_ms = commit->state.expired_ms;

	op_vec_for_each(file, &commit->files)
		if ((*file)->end_ms)
			time_ms = OP_MIN(time_ms, (*file)->start_ms);
	return time_ms;
}

void odb_session_cut_expired(struct odb_session *session)
{
	const struct odb_span kept = { horizon_ms(session), UINT64_MAX };

	if (kept.start_ms)
		cut_intervals(&session->catalog.tables, kept);
}

uint64_t odb_session_expired_ms(const struct odb_session *session)
{
	uint64_t time_ms = horizon_ms(session);

	return session->window.start_ms < time_ms ? time_ms : 0;
}

struct op_error *odb_session_narrow(struct odb_session *session,
				    struct odb_span window,
				    struct odb_span *covered)
{
	struct survey survey = {
		.session = session,
		.free = { window.start_ms, window.end_ms ?: UINT64_MAX },
		.taken = { UINT64_MAX, 0 },
	};
	const struct odb_scan scan = { .kinds = 1 << ODB_SAMPLES,
				       .since_ms = window.start_ms,
				       .until_ms = window.end_ms,
				       .whole = true,
				       .visit = survey_group,
				       .context = &survey };

	session->window = window;
	OP_TRY(odb_session_scan(session, &scan));
	session->reach.start_ms =
		OP_MIN(survey.free.start_ms, survey.taken.start_ms);
	session->reach.end_ms = OP_MAX(survey.free.end_ms, survey.taken.end_ms);
	cut_intervals(&session->catalog.tables, session->reach);
	*covered = odb_session_span(session);
	return NULL;
}
