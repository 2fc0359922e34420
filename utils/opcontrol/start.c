/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The verbs that prepare and begin a recording. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>

#include "libop/control.h"
#include "libop/events/choice.h"
#include "libop/kernel_identity.h"
#include "libop/layout.h"
#include "libop/session.h"
#include "libutil/clock.h"
#include "libutil/text.h"
#include "utils/opcontrol/holders.h"
#include "utils/opcontrol/module.h"
#include "utils/opcontrol/verbs.h"

#define CHANGE_OF_HANDS_NS (10 * OP_NS_PER_S)
#define PAUSE_US 10000

static bool gives(const struct call *call, const char *option)
{
	return command_gives(call->command, op_setting_find(option));
}

/* Whether the absolute path @dir is, or can become, a directory to write in. */
static struct op_error *check_writable(const char *dir)
{
	OP_AUTO(free) char *part = op_format("%s/", dir);
	if (!part)
		return op_error_nomem();

	while (faccessat(AT_FDCWD, part, W_OK | X_OK, AT_EACCESS) < 0) {
		if (errno != ENOENT || !part[1])
			return op_error_new(
				errno,
				"give --session-dir a directory that you can write to",
				"cannot write to %s", dir);
		part[strlen(part) - 1] = '\0';
		part[op_base_name(part) - part] = '\0';
	}
	return NULL;
}

static struct op_error *check_events(const struct op_settings *settings)
{
	return op_events_check(&settings->events);
}

/* One may be built later, or be in another mount namespace: it is no error. */
static void warn_of_missing_images(const struct call *call)
{
	op_vec_for_each(image, &call_settings(call)->images)
		if (access(*image, F_OK) < 0)
			op_warn(call->warnings,
				op_error_new(
					errno,
					"if that is a mistake, give --image again",
					"the image filter names %s", *image));
}

static struct op_error *stage_settings(struct call *call)
{
	if (!call->command->settings.count)
		return NULL;
	if (gives(call, "session-dir"))
		OP_TRY(check_writable(call->next_dir));
	OP_TRY(config_stage(&call->config));
	if (!gives(call, "private"))
		return NULL;
	return op_session_dir_set_private(call->next_dir,
					  call_settings(call)->private);
}

struct op_error *verb_setup(struct call *call)
{
	struct daemon_state state;

	OP_TRY(stage_settings(call));
	OP_TRY(config_commit(&call->config));
	if (gives(call, "image"))
		warn_of_missing_images(call);
	if (gives(call, "event"))
		op_warn(call->warnings,
			op_error_wrap(check_events(call_settings(call)),
				      "saved, but --start will refuse it"));
	op_error_free(daemon_query(call->dir, 0, VERB_PATIENCE_S, &state));
	if (state.pid)
		warn_of_pending_settings(call, state.pid);
	return NULL;
}

/* Load the module if it is to be used. *@note says why, if perf_event stands
 * in. */
static struct op_error *choose_collector(const struct call *call,
					 enum op_collector *collector,
					 struct op_error **note)
{
	*collector = call_settings(call)->collector;
	if (*collector == OP_COLLECTOR_PERF)
		return NULL;

	bool tree = call->command->target;
	struct op_error *err =
		tree ? op_error_new(
			       0, NULL,
			       "the module cannot record just one process tree (--pid)") :
		       module_load(call->warnings);
	if (!err) {
		*collector = OP_COLLECTOR_MODULE;
	} else if (*collector == OP_COLLECTOR_AUTO) {
		*collector = OP_COLLECTOR_PERF;
		*note = op_error_wrap(err, "using perf_event");
	} else if (tree) {
		return op_error_advise(err, "give --collector=auto");
	} else {
		return op_error_advise(
			op_error_wrap(err, "Kernel doesn't support oprofile"),
			"give --collector=auto to use perf_event");
	}
	return NULL;
}

struct op_error *verb_init(struct call *call)
{
	enum op_collector collector;
	struct op_error *note = NULL;

	OP_TRY(choose_collector(call, &collector, &note));
	if (call_settings(call)->collector == OP_COLLECTOR_PERF)
		note = op_error_new(0,
				    "give --collector=auto to use the module",
				    "using perf_event, as the settings say");
	op_warn(call->warnings, note);
	return NULL;
}

static void announce_daemon(const struct call *call)
{
	struct daemon_state state;

	op_error_free(daemon_query(call->dir, 0, VERB_PATIENCE_S, &state));
	if (!call_settings(call)->events.count && state.pid)
		printf("Using default event: %s\n", state.events);
	fputs("Using 2.6+ OProfile kernel interface.\nUsing log file ", stdout);
	op_print_text(stdout, call->dir);
	puts("/" OP_DAEMON_LOG "\nDaemon started.");
}

/* The daemon's message has its own cause and remedy. */
static struct op_error *launch_failure(struct op_error *failure)
{
	OP_AUTO(op_error_free) struct op_error *err = failure;

	if (!err)
		return NULL;
	return op_error_new(
		0, err->remedy, "Couldn't start " DAEMON_NAME ". %s",
		op_skip_prefix(err->cause, DAEMON_NAME ": ") ?: err->cause);
}

/* After an upgrade the saved file is another kernel's, or gone. */
static void drop_stale_vmlinux(const struct call *call,
			       struct op_settings *borrowed)
{
	if (!borrowed->vmlinux ||
	    command_gives(call->command, op_setting_find("vmlinux")))
		return;

	struct op_error *err = op_kernel_check_running(borrowed->vmlinux);
	if (err)
		borrowed->vmlinux = NULL;
	err = op_error_wrap(err, "going on without the saved --vmlinux");
	op_warn(call->warnings,
		op_error_advise(err, "opcontrol --vmlinux=auto forgets it"));
}

static struct op_error *launch(const struct call *call)
{
	struct op_settings settings = *call_settings(call); /* borrows */
	OP_AUTO(op_error_free) struct op_error *note = NULL;

	settings.session_dir = call->next_dir;
	OP_TRY(check_events(&settings));
	OP_TRY(choose_collector(call, &settings.collector, &note));
	drop_stale_vmlinux(call, &settings);
	OP_TRY(launch_failure(daemon_launch(&settings, call->command)));
	op_warn(call->warnings, OP_MOVE(note));
	warn_of_missing_images(call);
	announce_daemon(call);
	return NULL;
}

/* A daemon that cannot begin to sample is not left behind. */
static struct op_error *begin_sampling(struct call *call, bool launched)
{
	struct op_error *err = daemon_ask(call->dir, OP_VERB_START);

	if (err && launched)
		op_error_free(verb_shutdown(call));
	return err;
}

/* A daemon that holds the lock but does not listen is coming up, or dying. */
static struct op_error *find_daemon(const struct call *call,
				    struct daemon_state *state)
{
	uint64_t deadline_ns = op_monotonic_ns() + CHANGE_OF_HANDS_NS;

	OP_TRY(verb_query(call, state));
	while (!state->pid && holders_are_daemons(call->dir) &&
	       op_monotonic_ns() < deadline_ns) {
		usleep(PAUSE_US);
		OP_TRY(verb_query(call, state));
	}
	return NULL;
}

/* If another start wins the lock, *@state becomes that of its daemon. */
static struct op_error *launch_or_join(struct call *call,
				       struct daemon_state *state)
{
	call->dir = call->next_dir;

	OP_AUTO(op_error_free) struct op_error *err = launch(call);
	if (err)
		OP_TRY(find_daemon(call, state));
	return state->pid ? NULL : OP_MOVE(err);
}

static struct op_error *start(struct call *call, bool sample)
{
	struct daemon_state state;

	OP_TRY(find_daemon(call, &state));
	if (gives(call, "event"))
		OP_TRY(check_events(call_settings(call)));
	OP_TRY(stage_settings(call));
	if (!state.pid)
		OP_TRY(launch_or_join(call, &state));
	if (sample)
		OP_TRY(begin_sampling(call, !state.pid));
	OP_TRY(config_commit(&call->config));
	if (state.pid)
		warn_of_pending_settings(call, state.pid);
	return NULL;
}

struct op_error *verb_start_daemon(struct call *call)
{
	return start(call, false);
}

struct op_error *verb_start(struct call *call)
{
	OP_TRY(start(call, true));
	puts("Profiler running.");
	return NULL;
}
