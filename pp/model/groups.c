/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/model/groups.h"

#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#include "libutil/text.h"
#include "pp/select/command.h"

#define UNKNOWN "(unknown)"

static const struct pp_choice choices[] = {
	{ "thread", PP_BY_THREAD },   { "process", PP_BY_PROCESS },
	{ "command", PP_BY_COMMAND }, { "cgroup", PP_BY_CGROUP },
	{ "host", PP_BY_HOST },	      { 0 },
};

struct op_error *pp_set_by(void *field, const char *value)
{
	unsigned int by = 0;

	OP_TRY(pp_choose(choices, value, &by));
	*(enum pp_by *)field = by;
	return NULL;
}

const char *pp_by_name(enum pp_by by)
{
	const struct pp_choice *choice = choices;

	while (choice->word && choice->value != by)
		choice++;
	return choice->word;
}

static struct op_error *explain_no_arguments(const struct pp_session *session)
{
	const char *name = op_base_name(session->path);
	struct stat st;

	if (geteuid() && stat(session->path, &st) == 0 &&
	    st.st_uid != geteuid())
		return op_error_new(
			0, "run as the user who recorded it, or as root",
			"the arguments of processes may hold secrets, so only the owner of session %s sees them",
			name);
	return op_error_new(0, "processes have only their names",
			    "session %s holds no arguments", name);
}

struct op_error *pp_grouper_open(struct pp_grouper *grouper,
				 const struct pp_session *session,
				 const struct op_warnings *warnings)
{
	const struct odb_tables *tables = odb_session_tables(session->db);
	bool named = false;

	grouper->session = session;
	op_vec_for_each(at, &tables->threads) {
		const uint64_t key[] = { (*at)->tgid, (*at)->process_start_ms };

		named |= (*at)->name != NULL;
		if ((*at)->arguments && odb_thread_has_process(*at) &&
		    !op_map_put(&grouper->speakers, key, sizeof(key),
				(void *)*at))
			return op_error_nomem();
	}
	if (!named && tables->images.count &&
	    grouper->query->by != PP_BY_COMMAND &&
	    grouper->query->by != PP_BY_HOST)
		return op_error_new(
			0,
			"use --by=command, or record again with operf or opcontrol",
			"--by=%s: session %s does not describe its threads, as no classic one does",
			pp_by_name(grouper->query->by),
			op_base_name(session->path));
	if (named && grouper->query->by == PP_BY_PROCESS &&
	    !grouper->speakers.count)
		op_warn(warnings, explain_no_arguments(session));
	return NULL;
}

static const char *thread_name(const struct odb_thread *thread)
{
	return thread && thread->name && thread->name[0] ? thread->name :
							   UNKNOWN;
}

/* A kernel thread has no program, and nor has one in the midst of an exec. */
static const char *command_of(const struct odb_group *samples)
{
	if (samples->application->kind != ODB_IMAGE_FILE && samples->thread &&
	    samples->thread->name)
		return thread_name(samples->thread);
	return op_base_name(samples->application->path);
}

static const char *arguments_of(const struct pp_grouper *grouper,
				const struct odb_thread *thread)
{
	const uint64_t key[] = { thread->tgid, thread->process_start_ms };
	const struct odb_thread *speaker =
		op_map_get(&grouper->speakers, key, sizeof(key));

	return odb_thread_arguments(thread, speaker);
}

static char *process_name(const struct pp_grouper *grouper,
			  const struct odb_group *samples)
{
	const struct odb_thread *thread = samples->thread;
	const char *text = (thread ? arguments_of(grouper, thread) : NULL) ?:
				   command_of(samples);

	if (!thread || !odb_thread_has_process(thread) ||
	    grouper->query->without_pids)
		return strdup(text);
	return op_format("%s [%" PRIu64 "]", text, thread->tgid);
}

/* In a fleet's answer, a thread stands for each host. */
static const char *host_of(const struct pp_session *session,
			   const struct odb_thread *thread)
{
	const struct odb_tables *tables = odb_session_tables(session->db);
	size_t count = tables->intervals.count;

	if (thread && pp_session_is_fleet(session))
		return thread_name(thread);
	return (count ? tables->intervals.at[count - 1]->host : NULL) ?:
									UNKNOWN;
}

static char *group_name(const struct pp_grouper *grouper,
			const struct odb_group *samples)
{
	const struct odb_thread *thread = samples->thread;

	switch (grouper->query->by) {
	case PP_BY_THREAD:
		return strdup(thread_name(thread));
	case PP_BY_PROCESS:
		return process_name(grouper, samples);
	case PP_BY_CGROUP:
		return strdup(thread && thread->cgroup ? thread->cgroup :
							 UNKNOWN);
	case PP_BY_HOST:
		return strdup(host_of(grouper->session, thread));
	default:
		return strdup(command_of(samples));
	}
}

/* It is its own only symbol, for the reports whose rows are symbols. */
static bool give_symbol(struct pp_image *group)
{
	const struct pp_symbol symbols[] = { { .name = UNKNOWN },
					     { .name = group->record->path } };

	return op_vec_push(&group->symbols, symbols[PP_NO_SYMBOL]) &&
	       op_vec_push(&group->symbols, symbols[1]) &&
	       op_vec_push(&group->places, (struct pp_place){ .symbol = 1 });
}

struct pp_image *pp_grouper_find(const struct pp_grouper *grouper,
				 const struct odb_group *samples)
{
	OP_AUTO(free) char *name = group_name(grouper, samples);
	if (!name)
		return NULL;

	size_t size = strlen(name) + 1;
	struct odb_image *record = op_map_ensure(&grouper->profile->group_map,
						 name, size,
						 sizeof(*record) + size);
	if (!record)
		return NULL;
	record->kind = PP_IMAGE_GROUP;
	record->path = memcpy(record + 1, name, size);

	struct pp_image *group = pp_profile_image(grouper->profile, record, "");
	if (group && grouper->query->groups_only && !group->symbols.count &&
	    !give_symbol(group))
		return NULL;
	return group;
}

void pp_grouper_release(struct pp_grouper *grouper)
{
	op_map_release(&grouper->speakers, NULL);
}
