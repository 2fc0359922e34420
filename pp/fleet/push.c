/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/fleet/push.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/random.h>
#include <xxhash.h>

#include "libdb/notes.h"
#include "libop/layout.h"
#include "libutil/moment.h"
#include "libutil/text.h"
#include "pp/fleet/source.h"
#include "pp/fleet/upload.h"
#include "pp/select/empty.h"

/* The push of one session. */
struct pusher {
	const struct pp_push *push;
	struct pp_server *server;
	struct pp_source source;
	char *host;
	uint64_t origin;
	struct odb_queue before; /* as this round found it */
	uint64_t position, end_ms; /* up to which the fleet has the session */
	uint64_t samples; /* that were sent */
	bool newly_missed, left_out;
};

static void release_pusher(struct pusher *p)
{
	pp_source_close(&p->source);
	free(p->host);
}
OP_DEFINE_AUTO_VALUE(struct pusher, release_pusher)

static const struct odb_tables *tables_of(const struct pusher *p)
{
	return odb_session_tables(pp_source_db(&p->source));
}

static const struct odb_interval *machine_of(const struct pusher *p)
{
	return tables_of(p)->intervals.at[tables_of(p)->intervals.count - 1];
}

static int by_text(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

/* False without memory. */
static bool add_unless_set(struct op_strings *labels, const char *label)
{
	op_vec_for_each(other, labels)
		if (strncmp(*other, label, strcspn(label, "=") + 1) == 0)
			return true;
	return op_strings_add(labels, label);
}

/* Add the labels in order, as sized texts, and return how many. */
static size_t add_labels(const struct pusher *p, struct odb_bytes *out)
{
	OP_AUTO(op_strings_release) struct op_strings labels = { 0 };

	for (size_t i = p->push->labels->count; i--;)
		out->failed |= !add_unless_set(&labels, p->push->labels->at[i]);
	op_vec_for_each(label, &tables_of(p)->labels) {
		OP_AUTO(free)
		char *text = op_format("%s=%s", (*label)->key,
				       (*label)->value ?: "");

		if (odb_label_is_users(*label))
			out->failed |= !text || !add_unless_set(&labels, text);
	}
	op_vec_sort(&labels, by_text);
	op_vec_for_each(label, &labels)
		odb_bytes_sized(out, *label, strlen(*label));
	return labels.count;
}

static struct op_error *send_segment(struct pusher *p, size_t index)
{
	struct odb_session *db = pp_source_db(&p->source);
	const struct odb_commit *commit = odb_session_commit(db);
	const struct odb_segment *segment = &commit->segments.at[index];
	OP_AUTO(odb_bytes_release) struct odb_bytes labels = { 0 };
	OP_AUTO(odb_bytes_release) struct odb_bytes lost = { 0 };
	OP_AUTO(pp_batch_release)
	struct pp_batch batch = { .stored = segment->held.stored };
	struct pp_batch_row *row = &batch.row;
	size_t label_count = add_labels(p, &labels);

	for (size_t i = 0; i < ODB_LOSS_COUNT; i++)
		pp_add_number(&lost, commit->ledger.lost[i]);
	if (labels.failed || lost.failed)
		return op_error_nomem();
	*row = (struct pp_batch_row){
		.day = segment->end_ms / PP_DAY_MS,
		.version = PP_FLEET_VERSION,
		.origin = p->origin,
		.position = segment->last,
		.sender = XXH3_64bits_withSeed(labels.at, labels.count,
					       XXH3_64bits(p->host,
							   strlen(p->host))),
		.machine = *machine_of(p),
		.labels = { label_count,
			    odb_cursor_of(labels.at, labels.count) },
		.taken = commit->ledger.taken,
		.lost = pp_numbers_of(&lost),
		.throttled_ns = commit->ledger.throttled_ns,
		.missed = commit->state.queue.missed,
	};
	row->machine.host = p->host;
	row->machine.start_ms = segment->start_ms;
	row->machine.end_ms = segment->end_ms;
	if (getentropy(&row->attempt, sizeof(row->attempt)) < 0)
		return op_error_new(errno, NULL, "cannot get a random number");
	odb_session_choose_segment(db, index);
	OP_TRY(pp_batch_build(&batch, p->source.sessions.at,
			      &p->push->query->search, p->push->warnings));
	OP_TRY(pp_batch_upload(p->server, &batch));
	p->samples += batch.stored - row->unread;
	p->left_out |= row->unread > 0;
	return NULL;
}

/*
 * Whether the fleet is not where the queue left it: it is a second one, or has
 * had a copy of the session. Its positions then say little, so times decide.
 */
static bool is_astray(const struct pusher *p)
{
	return p->position && (p->position < p->before.pushed ||
			       p->position > p->before.sealed);
}

static bool is_partly_pushed(const struct pusher *p,
			     const struct odb_segment *segment)
{
	return is_astray(p) && segment->end_ms > p->end_ms &&
	       (segment->last <= p->position || segment->start_ms < p->end_ms);
}

static bool is_new(const struct pusher *p, const struct odb_segment *segment)
{
	return segment->last > p->position &&
	       (!is_astray(p) || segment->end_ms > p->end_ms);
}

static void leave_out(struct pusher *p, const struct odb_segment *segment)
{
	char start[OP_MOMENT_SIZE], end[OP_MOMENT_SIZE];

	p->left_out = true;

	op_warn(p->push->warnings,
		op_error_new(
			0, "push each session to one fleet, and no copy of it",
			"left out %" PRIu64
			" samples of session %s, from %s to %s: the fleet may have some of them",
			segment->held.stored, p->source.name,
			op_moment_text(segment->start_ms, start),
			op_moment_text(segment->end_ms, end)));
}

static struct op_error *send_sealed(struct pusher *p)
{
	const struct odb_commit *commit =
		odb_session_commit(pp_source_db(&p->source));
	uint64_t sealed = commit->state.queue.sealed;

	for (size_t i = 0; i < commit->segments.count; i++) {
		const struct odb_segment *segment = &commit->segments.at[i];

		if (segment->last > sealed)
			break;
		if (is_partly_pushed(p, segment))
			leave_out(p, segment);
		else if (is_new(p, segment))
			OP_TRY(send_segment(p, i));
	}

	/* If it was saved meanwhile, the next push finds it and settles it. */
	OP_AUTO(op_error_free)
	struct op_error *err = pp_source_change(
		&p->source, (struct odb_queue_change){ ODB_QUEUE_SETTLE,
						       p->origin, sealed });
	return err && err->code != ESTALE ? OP_MOVE(err) : NULL;
}

/*
 * Under another name, what was pushed before stays pushed. But a machine that
 * was cloned has the same origin, and from then on samples of its own.
 */
static struct op_error *find_position(struct pusher *p)
{
	const struct odb_commit *commit =
		odb_session_commit(pp_source_db(&p->source));
	struct pp_progress progress;

	p->before = commit->state.queue;
	OP_TRY(pp_progress_ask(p->server, commit, p->origin, p->host,
			       &progress));
	p->position =
		OP_MAX(progress.own, OP_MIN(progress.any, p->before.pushed));
	p->position =
		OP_MAX(p->position, OP_MIN(progress.sealed, p->before.sealed));
	p->end_ms = progress.end_ms;
	p->newly_missed = p->before.missed > progress.missed;
	return NULL;
}

static struct op_error *push_round(struct pusher *p)
{
	OP_TRY(pp_source_change(
		&p->source,
		(struct odb_queue_change){ p->before.origin ? ODB_QUEUE_SEAL :
							      ODB_QUEUE_BEGIN,
					   p->origin, p->position }));
	OP_TRY(pp_source_read(&p->source));
	if (!pp_source_db(&p->source) || !tables_of(p)->intervals.count ||
	    odb_session_origin(pp_source_db(&p->source)) != p->origin)
		return odb_queue_replaced();
	return send_sealed(p);
}

static struct op_error *identify(struct pusher *p)
{
	const char *host = p->push->host ?: machine_of(p)->host;

	if (!host || !*host)
		return op_error_new(0, "give one with --host=NAME",
				    "it does not have its host's name");
	p->host = strdup(host);
	p->origin = odb_session_origin(pp_source_db(&p->source));
	return p->host && p->origin ? NULL : op_error_nomem();
}

static void warn_of_missed(const struct pusher *p)
{
	uint64_t missed = p->before.missed;

	if (p->newly_missed && p->samples)
		op_warn(p->push->warnings,
			op_error_new(
				0, PP_QUEUE_LONGER,
				"%" PRIu64
				" samples of session %s have expired before a push could send them",
				missed, p->source.name));
}

static struct op_error *push_all_of(struct pusher *p)
{
	OP_TRY(pp_source_catch_up(&p->source));
	if (!pp_source_db(&p->source) || !tables_of(p)->images.count)
		return NULL;
	if (!tables_of(p)->intervals.count)
		return op_error_new(
			0, "only what operf or opcontrol records can be pushed",
			"it does not say when its samples were taken, as no classic one does");
	OP_TRY(identify(p));
	OP_TRY(find_position(p));
	OP_TRY(push_round(p));
	/* That round only dealt with what an earlier push had left. */
	if (p->position < p->before.sealed) {
		p->before = odb_session_commit(pp_source_db(&p->source))
				    ->state.queue;
		p->position = p->before.pushed = p->before.sealed;
		OP_TRY(push_round(p));
	}
	warn_of_missed(p);
	return NULL;
}

static struct op_error *push_session(const struct pp_push *push,
				     struct pp_server *server, const char *name)
{
	OP_AUTO(release_pusher)
	struct pusher p = { .push = push,
			    .server = server,
			    .source = { .query = push->query,
					.name = name,
					.warnings = push->warnings } };

	OP_TRY(op_error_wrap(push_all_of(&p), "cannot push session %s", name));
	if (p.samples)
		fprintf(push->out, "Pushed %" PRIu64 " samples of session ",
			p.samples);
	else
		fputs("Nothing new to push of session ", push->out);
	op_print_text(push->out, name);
	if (p.samples) {
		fputs(", as host ", push->out);
		op_print_text(push->out, p.host);
	}
	fputs(".\n", push->out);
	if (p.left_out)
		return op_error_new(
			0, "see the warnings above",
			"some samples of session %s were not pushed, and never will be",
			name);
	return NULL;
}

/* One that fails does not hold up the others. */
static struct op_error *push_each(const struct pp_push *push,
				  const struct op_strings *names)
{
	OP_AUTO(pp_server_close) struct pp_server server = { 0 };
	struct op_error *last = NULL;

	OP_TRY(pp_server_open(&server, push->url));
	op_vec_for_each(name, names) {
		struct op_error *err = push_session(push, &server, *name);

		if (err)
			op_warn(push->warnings, last);
		last = err ?: last;
	}
	return last;
}

static struct op_error *check_request(const struct pp_push *push)
{
	const struct pp_spec *spec = &push->query->spec;

	for (enum pp_tag tag = 0; tag < PP_TAGS; tag++)
		if (tag != PP_TAG_SESSION && spec->words[tag].count)
			return op_error_new(
				0,
				"give only session:NAME and --session-dir, and select in the report",
				"a push sends whole sessions, so it takes no '%s'",
				tag == PP_TAG_FLEET ? "fleet:" :
						      spec->words[tag].at[0]);
	op_vec_for_each(name, &spec->values[PP_TAG_SESSION])
		if (strchr(*name, '/') || **name == '.')
			return op_error_new(
				0, "give its directory with --session-dir",
				"'%s' is not the name of a session", *name);
	return NULL;
}

struct op_error *pp_push_run(const struct pp_push *push)
{
	const struct op_strings *names =
		&push->query->spec.values[PP_TAG_SESSION];
	OP_AUTO(pp_address_release) struct pp_address address = { 0 };
	OP_AUTO(op_strings_release) struct op_strings due = { 0 };
	OP_AUTO(close) int lock = -1;

	OP_TRY(check_request(push));
	/* A mistyped URL must not make the lock, which dates the first push. */
	OP_TRY(pp_address_parse(push->url, &address));

	OP_AUTO(op_error_free)
	struct op_error *err = pp_sources_lock(push->query->session_dir, &lock);
	/* A timer may well run before the first recording. */
	if (err && err->code == ENOENT && !names->count) {
		OP_TRY(push_each(push, names));
		fputs("Nothing to push: nothing has been recorded to ",
		      push->out);
		op_print_text(push->out, push->query->session_dir);
		fputs(".\n", push->out);
		return NULL;
	}
	if (err && err->code != ENOENT)
		return OP_MOVE(err);
	if (!names->count) {
		OP_TRY(pp_sources_list(push->query->session_dir, lock, &due));
		names = &due;
	}
	return push_each(push, names);
}
