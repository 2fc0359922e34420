/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Labels and marks. A daemon stores them if there is one, else we do. */
#include "libdb/notes.h"

#include <errno.h>

#include "libop/control.h"
#include "libop/guise.h"
#include "libop/layout.h"
#include "libop/session.h"
#include "libutil/clock.h"
#include "libutil/moment.h"
#include "libutil/text.h"
#include "utils/opcontrol/verbs.h"

static const char *session_name(const struct call *call)
{
	return call->command->session ?: OP_CURRENT_SESSION;
}

struct op_error *open_session(const struct call *call, struct odb_session **ret)
{
	OP_AUTO(free)
	char *path = op_format("%s/" OP_SAMPLES_DIR "/%s", call->dir,
			       session_name(call));

	return path ? odb_session_open(path, NULL, ret) : op_error_nomem();
}

static struct op_error *check_session(const struct call *call)
{
	OP_AUTO(odb_session_close) struct odb_session *session = NULL;
	struct op_error *err = open_session(call, &session);

	if (err && err->code == ENOENT) {
		op_error_free(err);
		return op_error_new(
			0,
			"start recording first, or name the place with --session-dir=DIR (operf's is " OP_LOCAL_SESSION_DIR
			"); --session=NAME labels a saved session",
			"%s has no session '%s'", call->dir,
			session_name(call));
	}
	if (!err && odb_session_is_classic(session))
		return op_error_new(
			0, "convert it with opimport first",
			"a classic session holds no labels or marks");
	return err;
}

/* With no @mark, write the labels. */
static struct op_error *write_notes(const struct call *call, const char *mark)
{
	OP_AUTO(op_dir_close) struct op_dir *dir = NULL;
	OP_AUTO(odb_writer_close) struct odb_writer *writer = NULL;

	OP_TRY(op_dir_open(call->dir, &dir));

	OP_AUTO(op_guise_drop) struct op_guise guise = op_guise_take(call->dir);
	OP_TRY(odb_writer_open(dir, session_name(call), ODB_DURABLE, &writer));
	if (mark)
		return odb_mark_commit(writer, mark, op_wall_ms());
	op_vec_for_each(label, &call->command->labels)
		OP_TRY(odb_label_commit(writer, *label));
	return NULL;
}

static struct op_error *write_labels(const struct call *call)
{
	return write_notes(call, NULL);
}

static struct op_error *write_mark(const struct call *call)
{
	return write_notes(call, call->command->verb_value);
}

static struct op_error *
write_directly(const struct call *call,
	       struct op_error *(*change)(const struct call *))
{
	struct op_error *err = check_session(call) ?:
				       change_under_hold(call, change);

	if (err && err->code == EBUSY)
		return op_error_advise(
			err,
			"operf takes no requests: label its session when it has ended, or record with opcontrol --start --pid=PID");
	return err;
}

static struct op_error *ask(const struct call *call, const char *verb,
			    const char *value)
{
	OP_AUTO(free) char *request = op_format("%s %s", verb, value);

	return request ? daemon_ask(call->dir, request) : op_error_nomem();
}

struct op_error *store_labels(const struct call *call)
{
	struct daemon_state state;

	if (!call->command->labels.count)
		return NULL;
	OP_TRY(verb_query(call, &state));
	if (!state.pid || call->command->session)
		return write_directly(call, write_labels);
	op_vec_for_each(label, &call->command->labels)
		OP_TRY(ask(call, OP_VERB_LABEL, *label));
	return NULL;
}

/* It says where, since root's default directory is not operf's. */
struct op_error *verb_label(struct call *call)
{
	fputs("Labelled ", stdout);
	op_print_text(stdout, call->dir);
	fputs("/" OP_SAMPLES_DIR "/", stdout);
	op_print_text(stdout, session_name(call));
	putchar('\n');
	return NULL;
}

struct op_error *verb_mark(struct call *call)
{
	const char *name = call->command->verb_value;
	struct daemon_state state;

	OP_TRY(odb_mark_check(name));
	OP_TRY(verb_query(call, &state));
	return state.pid ? ask(call, OP_VERB_MARK, name) :
			   write_directly(call, write_mark);
}

void print_notes(const struct odb_session *session)
{
	char time[OP_MOMENT_SIZE];

	odb_labels_print(stdout, "Label: ", odb_session_tables(session));
	op_vec_for_each(mark, &odb_session_tables(session)->marks) {
		printf("Mark at %s: ", op_moment_text((*mark)->time_ms, time));
		op_print_text(stdout, (*mark)->name);
		putchar('\n');
	}
}
