/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/select/saved.h"

#include <string.h>

#include "libdb/saved.h"
#include "libutil/text.h"
#include "pp/select/list.h"
#include "pp/select/paths.h"

struct opener {
	const struct pp_spec *spec;
	const char *file;
	struct pp_sessions *sessions;
	struct op_strings names; /* of all sessions, chosen or not */
};

static bool is_chosen(const struct pp_spec *spec, const char *name)
{
	const struct op_strings *wanted = &spec->values[PP_TAG_SESSION];

	return (!wanted->count || pp_paths_match(wanted, name)) &&
	       !pp_paths_match(&spec->values[PP_TAG_SESSION_EXCLUDE], name);
}

static struct op_error *take(void *context, const char *name,
			     struct odb_session *taken)
{
	struct opener *opener = context;
	OP_AUTO(odb_session_close) struct odb_session *db = taken;

	if (!op_strings_add(&opener->names, name))
		return op_error_nomem();
	if (!is_chosen(opener->spec, name))
		return NULL;
	if (!op_vec_push(opener->sessions, (struct pp_session){ 0 }))
		return op_error_nomem();

	struct pp_session *session =
		&opener->sessions->at[opener->sessions->count - 1];
	session->db = OP_MOVE(db);
	session->path = op_format("%s/%s", opener->file, name);
	session->store = strdup(opener->file);
	return session->path && session->store ? NULL : op_error_nomem();
}

static bool matches_any(char **pattern, const struct op_strings *names)
{
	op_vec_for_each(name, names)
		if (pp_paths_match(&(struct op_strings){ pattern, 1, 1 },
				   *name))
			return true;
	return false;
}

static struct op_error *check_choice(const struct opener *opener)
{
	OP_AUTO(pp_list_release) struct pp_list known = { 0 };

	op_vec_for_each(name, &opener->names)
		pp_list_add(&known, *name);
	op_vec_for_each(name, &opener->spec->values[PP_TAG_SESSION])
		if (!matches_any(name, &opener->names))
			return op_error_advise(
				op_error_new(
					0, NULL,
					"the saved profile has no session %s",
					*name),
				"leave out session:, or choose from %s (--absolute, as a table, also takes session:./DIRECTORY beside a file)",
				pp_list_text(&known));
	return opener->sessions->count ?
		       NULL :
		       op_error_new(0, "leave it out",
				    "session-exclude: leaves no session");
}

struct op_error *pp_saved_sessions_open(const struct pp_spec *spec,
					const struct op_warnings *warnings,
					struct pp_sessions *sessions)
{
	struct opener opener = { .spec = spec, .sessions = sessions };
	const struct odb_saved_sink sink = { take, &opener, warnings };
	struct op_error *err = NULL;

	if (pp_spec_archive(spec))
		return op_error_new(
			0,
			"save the archive with --format=profile, and name both files",
			"an archive and a saved profile cannot be added up");
	op_vec_for_each(file, &spec->values[PP_TAG_PROFILE]) {
		opener.file = *file;
		err = err ?: odb_saved_read(*file, &sink);
	}
	err = err ?: check_choice(&opener);
	op_strings_release(&opener.names);
	return err;
}
