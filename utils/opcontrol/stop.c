/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The verbs that end a recording. */
#include <errno.h>
#include <signal.h>

#include "libop/control.h"
#include "libop/session.h"
#include "libutil/clock.h"
#include "utils/opcontrol/holders.h"
#include "utils/opcontrol/module.h"
#include "utils/opcontrol/verbs.h"

#define GRACE_S 15

/* True if there was a lock file that nobody held. */
static bool remove_stale_lock(const char *dir)
{
	OP_AUTO(close) int watch = op_session_lock_watch(dir);
	int lock = -1;

	if (watch < 0 || op_session_lock_held(watch))
		return false;
	op_error_free(op_session_lock(dir, &lock));
	if (lock >= 0)
		op_session_unlock(dir, lock);
	return lock >= 0;
}

static void report_no_daemon(const struct call *call)
{
	fputs("Daemon not running\n", stderr);
	if (remove_stale_lock(call->dir))
		op_warn(call->warnings,
			op_error_new(0, NULL,
				     "removed the stale lock file of %s",
				     call->dir));
}

void pass_on_warnings(const struct call *call, const struct daemon_state *state)
{
	fflush(stdout);
	for (size_t i = 0; i < OP_COUNT(state->warnings); i++)
		if (*state->warnings[i])
			op_warn(call->warnings,
				op_error_new(0, NULL, "%s",
					     state->warnings[i]));
}

static void announce_stop(const struct call *call,
			  const struct daemon_state *state)
{
	if (state->running)
		puts("Stopping profiling.");
	pass_on_warnings(call, state);
}

struct op_error *verb_stop(struct call *call)
{
	struct daemon_state state;

	OP_TRY(verb_query(call, &state));
	if (!state.pid) {
		report_no_daemon(call);
		return NULL;
	}
	OP_TRY(daemon_ask(call->dir, OP_VERB_STOP));
	announce_stop(call, &state);
	return NULL;
}

static uint64_t grace_deadline_ns(void)
{
	return op_monotonic_ns() + GRACE_S * OP_NS_PER_S;
}

/* A daemon that hangs or dies instead of answering is no reason to give up. */
static struct op_error *unless_silent(struct op_error *err)
{
	if (!err || (err->code != ETIMEDOUT && err->code != ECONNRESET &&
		     err->code != EPIPE))
		return err;
	op_error_free(err);
	return NULL;
}

static struct op_error *ask_to_exit(const char *dir)
{
	OP_AUTO(close) int fd = -1;

	OP_TRY(op_control_connect(dir, &fd));
	if (fd < 0)
		return NULL;
	op_control_set_patience(fd, GRACE_S);
	return unless_silent(op_control_ask(fd, OP_VERB_SHUTDOWN, NULL));
}

static struct op_error *await_exit(const struct call *call,
				   const struct holders *holders,
				   uint64_t deadline_ns)
{
	if (holders_wait(holders, deadline_ns))
		return NULL;
	holders_signal(holders, SIGKILL);
	if (!holders->pidfds.count ||
	    !holders_wait(holders, grace_deadline_ns()))
		return op_error_new(
			0, "run as root, or look for " DAEMON_NAME " with ps",
			"the daemon in %s does not exit, and cannot be killed",
			call->dir);
	op_warn(call->warnings,
		op_error_new(
			0, "the samples since its last flush are lost",
			"the daemon did not exit in %d seconds, and was killed",
			GRACE_S));
	return NULL;
}

/* *@found: there was a daemon. */
static struct op_error *shut_down(const struct call *call, bool *found)
{
	OP_AUTO(holders_release)
	struct holders holders = holders_find(call->dir);
	const uint64_t deadline_ns = grace_deadline_ns();
	struct daemon_state state;

	*found = holders.pidfds.count || daemon_is_present(call->dir);
	OP_TRY(unless_silent(daemon_query(call->dir, call->command->target,
					  GRACE_S, &state)));
	if (!*found)
		return NULL;
	if (state.pid)
		OP_TRY(ask_to_exit(call->dir));
	else /* it hangs, or has lost its socket */
		holders_signal(&holders, SIGTERM);
	announce_stop(call, &state);
	puts("Killing daemon.");
	OP_TRY(await_exit(call, &holders, deadline_ns));
	remove_stale_lock(call->dir);
	return NULL;
}

struct op_error *verb_shutdown(struct call *call)
{
	bool found;

	OP_TRY(shut_down(call, &found));
	if (!found)
		report_no_daemon(call);
	return NULL;
}

struct op_error *verb_deinit(struct call *call)
{
	bool loaded = module_is_loaded(), found;

	if (call->command->target)
		return shut_down(call, &found);
	if (loaded && geteuid())
		return op_error_new(
			0,
			"run it as root, or give --shutdown to end your own daemon",
			"only root can unload the module");
	OP_TRY(shut_down(call, &found));
	if (loaded) {
		fflush(stdout);
		fputs("Unloading oprofile module\n", stderr);
	}
	return module_unload();
}
