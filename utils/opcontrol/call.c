/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "utils/opcontrol/call.h"

#include <string.h>

#include "libop/layout.h"
#include "libutil/path.h"
#include "libutil/text.h"
#include "utils/opcontrol/daemon.h"
#include "utils/opcontrol/verbs.h"

static bool gives_dir(const struct call *call)
{
	return command_gives(call->command, op_setting_find("session-dir"));
}

/*
 * A bad line must not keep a daemon from being stopped. But one that cannot be
 * read at all may be the one that says which samples --reset deletes.
 */
static bool depends_on(const struct call *call,
		       const struct op_setting *setting)
{
	if (call->command->verb->traits & VERB_READS_SETTINGS)
		return true;
	return !gives_dir(call) &&
	       (!setting || setting == op_setting_find("session-dir"));
}

static struct op_error *judge(const struct call *call,
			      const struct op_setting *setting,
			      struct op_error *fault)
{
	if (depends_on(call, setting))
		return fault;
	op_warn(call->warnings, fault);
	return NULL;
}

static struct op_error *offer_option(struct op_error *fault,
				     const struct op_setting *setting)
{
	if (!setting || !fault->remedy)
		return fault;
	return op_error_advise(fault,
			       "%s (opcontrol --%s%s%s replaces the line)",
			       fault->remedy, setting->option,
			       setting->argument ? "=" : "",
			       setting->argument ?: "");
}

static struct op_error *judge_lines(struct call *call)
{
	op_vec_for_each(line, &call->config.rc.lines) {
		const struct op_setting *setting = line->setting;

		if (line->fault &&
		    !(setting && command_gives(call->command, setting)))
			OP_TRY(judge(call, setting,
				     offer_option(OP_MOVE(line->fault),
						  setting)));
	}
	return NULL;
}

static struct op_error *session_dir(const struct op_settings *settings,
				    char **ret)
{
	const char *usual = geteuid() ? OP_LOCAL_SESSION_DIR :
					OP_SYSTEM_SESSION_DIR;

	return op_path_absolute(settings->session_dir ?: usual, ret);
}

/* A daemon must not go out of reach because the setting moves on without it. */
static struct op_error *remember_daemon(struct call *call,
					const char *saved_dir)
{
	char **dir = &call->config.rc.daemon_dir;

	if (*dir && !daemon_is_present(*dir))
		free(OP_MOVE(*dir));
	if (!*dir && strcmp(saved_dir, call->next_dir) != 0 &&
	    daemon_is_present(saved_dir) && !(*dir = strdup(saved_dir)))
		return op_error_nomem();
	if (op_text_equal(*dir, call->next_dir))
		free(OP_MOVE(*dir));
	return NULL;
}

static void choose_dir(struct call *call)
{
	const struct verb *verb = call->command->verb;

	call->dir = call->next_dir;
	if ((gives_dir(call) && verb != &setup_verb) ||
	    daemon_is_present(call->dir))
		return;
	if (call->config.rc.daemon_dir) {
		call->dir = call->config.rc.daemon_dir;
	} else if (verb->traits & VERB_PUBLIC && geteuid() &&
		   !call->command->target &&
		   daemon_is_present(OP_SYSTEM_SESSION_DIR)) {
		call->dir = OP_SYSTEM_SESSION_DIR;
		call->system_daemon = true;
	}
}

struct op_error *call_prepare(struct call *call)
{
	const struct verb *verb = call->command->verb;
	struct op_settings *settings = &call->config.rc.settings;
	OP_AUTO(free) char *saved_dir = NULL;

	OP_TRY(judge(call, NULL,
		     config_load(call->command->config, call->warnings,
				 &call->config)));
	OP_TRY(judge_lines(call));
	if (verb->traits & VERB_SAVES)
		OP_TRY(session_dir(settings, &saved_dir));
	OP_TRY(command_apply(call->command, settings));
	OP_TRY(session_dir(settings, &call->next_dir));
	if (saved_dir || !gives_dir(call))
		OP_TRY(remember_daemon(call, saved_dir ?: call->next_dir));
	choose_dir(call);
	return NULL;
}

void call_release(struct call *call)
{
	config_release(&call->config);
	free(call->next_dir);
}
