/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/fleet/fleet.h"

#include <inttypes.h>

#include "libutil/clock.h"
#include "libutil/progress.h"
#include "libutil/text.h"
#include "pp/fleet/result.h"
#include "pp/select/window.h"

#define USE_A_HOST "report on a host's own session, or on an oparchive of it"

struct op_error *pp_fleet_check(const struct pp_query *query)
{
	static const enum pp_tag local[] = { PP_TAG_TGID, PP_TAG_TID,
					     PP_TAG_CPU, PP_TAG_COMM,
					     PP_TAG_CGROUP };

	if (query->grain == PP_GRAIN_ADDRESSES)
		return op_error_new(
			0, USE_A_HOST,
			"a fleet has functions and stacks, but no instructions, source lines or inlined calls");
	if (query->by && query->by != PP_BY_HOST && query->by != PP_BY_COMMAND)
		return op_error_new(
			0, "use --by=host or --by=command, or " USE_A_HOST,
			"a fleet does not tell threads, processes or cgroups apart");
	for (size_t i = 0; i < OP_COUNT(local); i++)
		if (query->spec.words[local[i]].count)
			return op_error_new(
				0, USE_A_HOST,
				"a fleet does not tell %s apart, so it takes no '%s'",
				pp_tag_noun(local[i]),
				query->spec.words[local[i]].at[0]);
	return NULL;
}

/* A time of day needs the time that the fleet has samples of. */
static struct op_error *find_window(struct pp_server *server,
				    const struct pp_spec *spec,
				    struct pp_session *session)
{
	static const struct pp_field fields[] = {
		{ "min(start_ms)", PP_NUMBER,
		  offsetof(struct odb_span, start_ms) },
		{ "max(end_ms)", PP_NUMBER, offsetof(struct odb_span, end_ms) },
		{ 0 },
	};
	struct odb_cursor rows = { 0 };

	if (!pp_spec_has_bounds(spec))
		return NULL;
	OP_TRY(pp_server_select(server, (struct pp_select){ .fields = fields },
				&rows, "FROM batches"));
	pp_row_take(&rows, fields, &session->recorded);
	OP_TRY(pp_server_check_end(server, rows));
	/* One host's clock may be far ahead. */
	session->recorded.end_ms =
		OP_MIN(session->recorded.end_ms, op_wall_ms());
	session->recorded.start_ms =
		OP_MIN(session->recorded.start_ms, session->recorded.end_ms);
	session->narrowed = true;
	return pp_window_find(spec, session);
}

struct op_error *pp_fleet_open(const struct pp_query *query,
			       const struct op_warnings *warnings,
			       struct pp_sessions *sessions)
{
	OP_AUTO(pp_server_close) struct pp_server server = { 0 };
	OP_AUTO(pp_result_release)
	struct pp_result result = { .server = &server,
				    .query = query,
				    .warnings = warnings };
	OP_AUTO(pp_session_release) struct pp_session session = { 0 };

	OP_TRY(pp_fleet_check(query));
	op_progress_stage("asking the fleet");
	OP_TRY(pp_server_open(&server, query->spec.values[PP_TAG_FLEET].at[0]));
	OP_TRY(find_window(&server, &query->spec, &session));
	result.asked = session.asked;
	result.batches = op_format(
		"day >= '%s' AND end_ms >= %" PRIu64 " AND start_ms < %" PRIu64,
		pp_day_text(result.asked.start_ms / PP_DAY_MS).at,
		result.asked.start_ms, result.asked.end_ms ?: INT64_MAX);
	if (!result.batches)
		return op_error_nomem();
	OP_TRY(pp_result_find_hosts(&result));
	OP_TRY(pp_result_count(&result));
	OP_TRY(pp_result_open(&result, &session.db));
	session.covered = result.covered;
	session.path = strdup(PP_FLEET_NAME);
	session.store = strdup(PP_FLEET_NAME);
	if (!session.path || !session.store || !op_vec_push(sessions, session))
		return op_error_nomem();
	session = (struct pp_session){ 0 };
	return NULL;
}
