/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/select/empty.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "libop/control.h"
#include "libop/daemonrc.h"
#include "libop/layout.h"
#include "libop/session.h"
#include "libutil/file.h"
#include "libutil/text.h"
#include "pp/select/archived.h"
#include "pp/select/list.h"

#define NO_SAMPLE "No sample found"
#define RECORD "record with operf COMMAND or opcontrol --start"
#define ELSEWHERE "another directory has that session: use --session-dir=%s"
#define PATIENCE_S 3

struct op_error *pp_daemon_ask(const char *dir, const char *verb, char **body)
{
	OP_AUTO(close) int fd = -1;

	OP_TRY(op_control_connect(dir, &fd));
	if (fd < 0)
		return NULL;
	op_control_set_patience(fd, PATIENCE_S);
	return op_control_ask(fd, verb, body);
}

/* The status of the daemon of @dir, to be freed; NULL if none answers. */
static char *daemon_status(const char *dir)
{
	char *body = NULL;

	op_error_free(pp_daemon_ask(dir, OP_VERB_STATUS, &body));
	return body;
}

static bool status_is(const char *status, const char *key, const char *value)
{
	OP_AUTO(free) char *actual = op_control_value(status, key);

	return op_text_equal(actual, value);
}

bool pp_dump_is_due(const char *dir)
{
	OP_AUTO(free) char *status = daemon_status(dir);

	return status && status_is(status, "state", "running");
}

bool pp_list_sessions(const char *dir, struct op_strings *names)
{
	OP_AUTO(free) char *samples = op_format("%s/" OP_SAMPLES_DIR, dir);
	OP_AUTO(free) struct dirent **entries = NULL;
	int count = samples ? scandir(samples, &entries, NULL, alphasort) : 0;
	bool listed = samples;

	for (int i = 0; i < count; i++) {
		OP_AUTO(free) struct dirent *entry = entries[i];
		OP_AUTO(free)
		char *path = op_format("%s/%s/", samples, entry->d_name);

		if (!path)
			listed = false;
		else if (entry->d_name[0] != '.' && access(path, F_OK) == 0)
			listed &= op_strings_add(names, entry->d_name);
	}
	return listed;
}

/* Add the sessions of @dir but @except to @list, in order. */
static void list_sessions(const char *dir, const char *except,
			  struct pp_list *list)
{
	OP_AUTO(op_strings_release) struct op_strings names = { 0 };

	list->more |= !pp_list_sessions(dir, &names);
	op_vec_for_each(name, &names)
		if (strcmp(*name, except) != 0)
			pp_list_add(list, *name);
}

static bool is_in_use(const char *dir, const char *name)
{
	OP_AUTO(free)
	char *path = op_format("%s/" OP_SAMPLES_DIR "/%s", dir, name);

	return (path && access(path, F_OK) == 0) ||
	       (strcmp(name, OP_CURRENT_SESSION) == 0 && op_session_owner(dir));
}

/* Where else session @name is, quoted for a shell and to be freed; or NULL. */
static char *other_directory(const char *dir, const char *name)
{
	OP_AUTO(free) char *saved = op_daemonrc_session_dir();
	const char *const usual[] = { saved, "./" OP_LOCAL_SESSION_DIR,
				      OP_SYSTEM_SESSION_DIR };

	for (size_t i = 0; i < OP_COUNT(usual); i++)
		if (usual[i] && !op_same_file(dir, usual[i]) &&
		    is_in_use(usual[i], name))
			return op_shell_quote(usual[i]);
	return NULL;
}

/* Likewise, inside @archive. */
static char *archived_directory(const char *archive, const char *dir,
				const char *name)
{
	OP_AUTO(op_strings_release) struct op_strings dirs = { 0 };

	if (!pp_archived_session_dirs(archive, &dirs))
		return NULL;
	op_vec_for_each(other, &dirs) {
		OP_AUTO(free) char *path = op_format("%s%s", archive, *other);

		if (path && !op_same_file(dir, path) && is_in_use(path, name))
			return op_shell_quote(*other);
	}
	return NULL;
}

/* Advise the likeliest place of the samples that session @name lacks. */
static struct op_error *point_elsewhere(struct op_error *err,
					const char *archive, const char *dir,
					const char *name)
{
	OP_AUTO(pp_list_release) struct pp_list others = { 0 };
	OP_AUTO(free)
	char *other = archive ? archived_directory(archive, dir, name) :
				other_directory(dir, name);

	list_sessions(dir, name, &others);
	if (other && others.values.count)
		return op_error_advise(
			err, "select with session: one of %s; or " ELSEWHERE,
			pp_list_text(&others), other);
	if (others.values.count)
		return op_error_advise(err, "select with session: one of %s",
				       pp_list_text(&others));
	if (other)
		return op_error_advise(err, ELSEWHERE, other);
	if (archive)
		return op_error_advise(
			err,
			"give archive: the top of a tree that oparchive wrote");
	return op_error_advise(err, RECORD ", or name the directory that you "
					   "recorded to with --session-dir");
}

struct op_error *pp_explain_no_session(const struct pp_query *query,
				       const char *dir, const char *name)
{
	struct op_error *err =
		access(dir, F_OK) < 0 ?
			op_error_new(errno, NULL, NO_SAMPLE " in %s", dir) :
			op_error_new(0, NULL,
				     NO_SAMPLE ": %s has no session '%s'", dir,
				     name);

	return point_elsewhere(err, pp_spec_archive(&query->spec), dir, name);
}

/* NULL if no recorder is at work in @dir. */
static struct op_error *explain_recorder(const char *dir)
{
	OP_AUTO(free) char *status = daemon_status(dir);

	if (!status && !op_session_owner(dir))
		return NULL;
	if (!status)
		return op_error_new(0, "try again in a few seconds",
				    NO_SAMPLE
				    ": the recorder has written none yet");
	if (status_is(status, "started", "0"))
		return op_error_new(
			0, "run opcontrol --start",
			NO_SAMPLE
			": the daemon is up, but sampling was never started");
	if (!status_is(status, "state", "running"))
		return NULL;
	if (status_is(status, "taken", "0"))
		return op_error_new(
			0, "let the program work, then run opcontrol --dump",
			NO_SAMPLE
			": sampling is on, but none has been taken yet");
	if (status_is(status, "stored", "0"))
		return NULL; /* filtered or lost: a dump would not help */
	return op_error_new(
		0, "run opcontrol --dump",
		NO_SAMPLE ": sampling is on, but nothing has been dumped yet");
}

static struct op_error *explain_ledger(const struct pp_session *session,
				       const char *dir)
{
	const struct odb_ledger *ledger =
		&odb_session_tables(session->db)->ledger;
	const char *name = op_base_name(session->path);
	OP_AUTO(pp_list_release) struct pp_list others = { 0 };

	if (ledger->taken && ledger->lost[ODB_LOSS_FILTERED] == ledger->taken)
		return op_error_new(
			0, "record again with opcontrol --image=all",
			NO_SAMPLE
			": the image filter left out all of session %s",
			name);
	if (!ledger->stored && ledger->lost[ODB_LOSS_EXPIRED])
		return op_error_new(
			0,
			"to keep a session, save it with opcontrol --save=NAME",
			NO_SAMPLE ": those of session %s have expired", name);
	if (ledger->taken)
		return op_error_new(
			0, "record again",
			NO_SAMPLE
			": those of session %s were lost or cannot be read",
			name);

	struct op_error *err = op_error_new(
		0, "record while the program is at work, and for longer",
		NO_SAMPLE ": none has been taken in session %s", name);
	list_sessions(dir, name, &others);
	if (!others.values.count)
		return err;
	return op_error_advise(
		err, "record for longer, or select with session: one of %s",
		pp_list_text(&others));
}

struct op_error *pp_explain_no_samples(const struct pp_query *query,
				       const struct pp_sessions *sessions)
{
	const struct op_strings *names = &query->spec.values[PP_TAG_SESSION];
	OP_AUTO(free) char *dir = pp_query_directory(query);

	if (!dir)
		return op_error_nomem();
	if (!names->count || op_strings_contain(names, OP_CURRENT_SESSION))
		OP_TRY(explain_recorder(dir));
	if (!sessions->count)
		return pp_explain_no_session(query, dir, OP_CURRENT_SESSION);
	return explain_ledger(&sessions->at[0], dir);
}
