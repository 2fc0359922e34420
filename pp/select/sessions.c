/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/select/sessions.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "libdb/throttle.h"
#include "libop/layout.h"
#include "libutil/clock.h"
#include "libutil/moment.h"
#include "libutil/text.h"
#include "pp/fleet/fleet.h"
#include "pp/select/empty.h"
#include "pp/select/saved.h"
#include "pp/select/window.h"

/* The start and the end of a shorter run would decide. */
#define LEAST_WATCHED_MS 500
#define MOSTLY 0.5

void pp_session_release(struct pp_session *session)
{
	odb_session_close(session->db);
	free(session->path);
	free(session->store);
	free(session->archive);
}

static bool is_open(const struct pp_sessions *sessions, const char *path)
{
	op_vec_for_each(session, sessions)
		if (strcmp(session->path, path) == 0)
			return true;
	return false;
}

/* A directory that was recorded to stands for its current session. */
static char *session_at(const char *path)
{
	OP_AUTO(free)
	char *current =
		op_format("%s/" OP_SAMPLES_DIR "/" OP_CURRENT_SESSION, path);

	return current && access(current, F_OK) == 0 ? OP_MOVE(current) :
						       strdup(path);
}

/* False without memory. */
static bool find_session(const char *dir, const char *name,
			 struct pp_session *ret)
{
	bool is_path = name[0] == '/' || name[0] == '.';
	OP_AUTO(free)
	char *path = is_path ? session_at(name) :
			       op_format("%s/" OP_SAMPLES_DIR "/%s", dir, name);
	if (!path)
		return false;

	ret->path = realpath(path, NULL) ?: strdup(path);
	ret->store = is_path ? op_format("%s/../../" OP_IMAGES_DIR, path) :
			       op_format("%s/" OP_IMAGES_DIR, dir);
	return ret->path && ret->store;
}

static struct op_error *open_session(const char *archive, const char *dir,
				     const char *name,
				     const struct op_warnings *warnings,
				     struct pp_sessions *sessions)
{
	OP_AUTO(pp_session_release) struct pp_session session = { 0 };

	session.archive = archive ? strdup(archive) : NULL;
	if ((archive && !session.archive) || !find_session(dir, name, &session))
		return op_error_nomem();
	if (is_open(sessions, session.path))
		return NULL;
	OP_TRY(odb_session_open(session.path, warnings, &session.db));
	if (!op_vec_push(sessions, session))
		return op_error_nomem();
	session = (struct pp_session){ 0 };
	return NULL;
}

static struct op_error *advise_access(struct op_error *err)
{
	if (err->code == EACCES)
		return op_error_advise(
			err, "run as the user who recorded it, or as root");
	if (err->code == ENOTDIR)
		return op_error_advise(
			err,
			"give --session-dir the directory that was recorded to");
	return err;
}

bool pp_session_is_fleet(const struct pp_session *session)
{
	const struct odb_tables *tables = odb_session_tables(session->db);

	return tables->intervals.count &&
	       op_text_equal(tables->intervals.at[0]->collector, PP_FLEET_NAME);
}

static struct op_error *open_saved(const struct pp_query *query,
				   const struct op_warnings *warnings,
				   struct pp_sessions *sessions)
{
	OP_TRY(pp_saved_sessions_open(&query->spec, warnings, sessions));
	op_vec_for_each(session, sessions)
		if (pp_session_is_fleet(session))
			OP_TRY(op_error_wrap(pp_fleet_check(query),
					     "%s was saved from a fleet",
					     session->store));
	return pp_sessions_narrow(&query->spec, sessions);
}

struct op_error *pp_sessions_open(const struct pp_query *query,
				  const struct op_warnings *warnings,
				  struct pp_sessions *sessions)
{
	const struct op_strings *values = query->spec.values;
	struct op_strings current = { (char *[]){ OP_CURRENT_SESSION }, 1, 1 };
	const struct op_strings *names = values[PP_TAG_SESSION].count ?
						 &values[PP_TAG_SESSION] :
						 &current;
	bool any = false;

	OP_TRY(pp_spec_check_source(&query->spec));
	if (pp_spec_is_fleet(&query->spec))
		return pp_fleet_open(query, warnings, sessions);
	if (pp_spec_is_saved(&query->spec))
		return open_saved(query, warnings, sessions);

	OP_AUTO(free) char *dir = pp_query_directory(query);
	if (!dir)
		return op_error_nomem();
	op_vec_for_each(name, names) {
		if (op_strings_contain(&values[PP_TAG_SESSION_EXCLUDE], *name))
			continue;
		any = true;

		struct op_error *err =
			open_session(pp_spec_archive(&query->spec), dir, *name,
				     warnings, sessions);
		if (err && err->code != ENOENT)
			return advise_access(err);
		if (!err)
			continue;
		op_error_free(err);
		if (names->count > 1 || strcmp(*name, OP_CURRENT_SESSION) != 0)
			return pp_explain_no_session(query, dir, *name);
	}
	return any ? pp_sessions_narrow(&query->spec, sessions) :
		     op_error_new(0, "name others with session:",
				  "session-exclude: leaves no session");
}

static struct op_error *describe_losses(const char *name,
					const struct odb_ledger *ledger)
{
	uint64_t lost = odb_ledger_missed(ledger);
	if (!lost)
		return NULL;

	OP_AUTO(free) char *details = odb_ledger_describe(ledger);
	const char *remedy =
		ledger->lost[ODB_LOSS_OVERFLOW] ?
			"record with a lower --frequency, or with opcontrol and a larger --cpu-buffer-size" :
			"see the recorder's log in " OP_SAMPLES_DIR "/";
	return op_error_new(0, remedy,
			    "session %s lost %.3g%% of its samples: %s", name,
			    100.0 * lost / OP_MAX(ledger->taken, lost),
			    details ?: "");
}

static struct op_error *describe_expiry(const char *name,
					const struct odb_session *db)
{
	uint64_t time_ms = odb_session_expired_ms(db);
	char time[OP_MOMENT_SIZE];

	if (!time_ms)
		return NULL;
	return op_error_new(
		0, "to keep more, record with a larger --max-size or --max-age",
		"the samples of session %s before %s have expired", name,
		op_moment_text(time_ms, time));
}

static struct op_error *describe_throttling(const char *name,
					    const struct odb_tables *tables)
{
	OP_AUTO(free) char *what = op_format("session %s", name);
	struct odb_exposure exposure = { .event_count = tables->events.count };

	if (tables->events.count)
		exposure.event = tables->events.at[0];
	op_vec_for_each(at, &tables->intervals) {
		const struct odb_interval *interval = *at;
		double ms =
			(double)interval->end_ms - (double)interval->start_ms;

		exposure.cpu_khz = interval->cpu_khz;
		exposure.cpu_ns +=
			ms * OP_NS_PER_MS * (double)interval->cpu_count;
	}
	return odb_throttle_warning(what ?: name, &tables->ledger, &exposure);
}

bool pp_session_is_by_module(const struct pp_session *session)
{
	op_vec_for_each(at, &odb_session_tables(session->db)->intervals)
		if (op_text_equal((*at)->collector, "module"))
			return true;
	return false;
}

bool pp_session_has_waits(const struct pp_session *session)
{
	op_vec_for_each(event, &odb_session_tables(session->db)->events)
		if (odb_event_is_wait(*event))
			return true;
	return false;
}

void pp_sessions_warn_of_losses(const struct pp_sessions *sessions,
				const struct op_warnings *warnings)
{
	op_vec_for_each(session, sessions) {
		const char *name = op_base_name(session->path);
		const struct odb_ledger *ledger =
			&odb_session_tables(session->db)->ledger;

		op_warn(warnings, describe_losses(name, ledger));
		op_warn(warnings, describe_expiry(name, session->db));
		op_vec_for_each(label, &odb_session_tables(session->db)->labels)
			if (strcmp((*label)->key, ODB_LABEL_THROTTLED) == 0)
				op_warn(warnings,
					op_error_new(
						0, "record with a larger count",
						"the kernel throttled session %s",
						name));
		op_warn(warnings,
			describe_throttling(name,
					    odb_session_tables(session->db)));
	}
}

void pp_sessions_warn_of_idleness(const struct pp_sessions *sessions,
				  const struct op_warnings *warnings)
{
	op_vec_for_each(session, sessions) {
		double watched_ms = 0, idle_ms = 0;

		op_vec_for_each(at,
				&odb_session_tables(session->db)->intervals) {
			watched_ms += (*at)->watched_ms;
			idle_ms += (*at)->idle_ms;
		}
		if (pp_session_has_waits(session) ||
		    watched_ms < LEAST_WATCHED_MS ||
		    idle_ms <= MOSTLY * watched_ms)
			continue;
		op_warn(warnings,
			op_error_new(
				0,
				"record with --off-cpu to see where they wait",
				"the threads of session %s were mostly not running: samples miss about %.0f%% of their time",
				op_base_name(session->path),
				100 * idle_ms / watched_ms));
	}
}

void pp_sessions_release(struct pp_sessions *sessions)
{
	op_vec_for_each(session, sessions)
		pp_session_release(session);
	op_vec_release(sessions);
}
