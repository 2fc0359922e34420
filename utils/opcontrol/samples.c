/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The verbs that work on the current session's samples. */
#include <errno.h>

#include "libdb/store.h"
#include "libop/control.h"
#include "libop/layout.h"
#include "libop/session.h"
#include "libutil/text.h"
#include "utils/opcontrol/verbs.h"

typedef struct op_error *change_fn(const struct call *call);

static struct op_error *dump(const struct call *call)
{
	struct daemon_state state;

	if (call->command->target)
		OP_TRY(verb_query(call, &state));
	return daemon_ask(call->dir, OP_VERB_DUMP);
}

struct op_error *verb_dump(struct call *call)
{
	return op_error_wrap(dump(call), "Unable to complete dump");
}

/* A daemon that runs does this itself, when its hold ends. */
static struct op_error *drop_unused_copies(const struct call *call)
{
	OP_AUTO(op_dir_close) struct op_dir *dir = NULL;
	struct op_map keep = { 0 };

	OP_TRY(op_dir_open(call->dir, &dir));
	odb_store_sweep(dir, &keep);
	op_map_release(&keep, NULL);
	return NULL;
}

static struct op_error *change_under_lock(const struct call *call,
					  change_fn *change)
{
	OP_AUTO(free)
	char *samples = op_format("%s/" OP_SAMPLES_DIR, call->dir);
	int lock = -1;

	/* Nothing was ever recorded here, so there is nothing to guard. */
	if (samples && access(samples, F_OK) < 0 && errno == ENOENT)
		return change(call);
	OP_TRY(op_session_lock(call->dir, &lock));

	struct op_error *err = change(call) ?: drop_unused_copies(call);
	op_session_unlock(call->dir, lock);
	return err;
}

struct op_error *change_under_hold(const struct call *call, change_fn *change)
{
	OP_AUTO(close) int fd = -1;

	OP_TRY(op_control_connect(call->dir, &fd));
	if (fd < 0)
		return change_under_lock(call, change);
	OP_TRY(op_control_ask(fd, OP_VERB_HOLD, NULL));
	return change(call);
}

static struct op_error *change_session(const struct call *call,
				       change_fn *change)
{
	struct daemon_state state;

	OP_TRY(verb_query(call, &state));
	if (!state.pid)
		return change_under_lock(call, change);
	OP_TRY(change_under_hold(call, change));
	/* Its answer shows that the daemon has begun the new session. */
	OP_TRY(verb_query(call, &state));
	puts("Signalling daemon... done");
	pass_on_warnings(call, &state);
	return NULL;
}

static struct op_error *save(const struct call *call)
{
	bool saved;

	OP_TRY(op_session_save(call->dir, call->command->verb_value, &saved));
	if (!saved)
		op_warn(call->warnings,
			op_error_new(
				0, NULL,
				"nothing to save: %s has no current session",
				call->dir));
	else if (op_text_equal(call->command->verb_value, OP_PREVIOUS_SESSION))
		op_warn(call->warnings,
			op_error_new(0, "rename its folder to keep it for good",
				     "operf replaces %s/" OP_SAMPLES_DIR
				     "/" OP_PREVIOUS_SESSION
				     " when it records there",
				     call->dir));
	return NULL;
}

struct op_error *verb_save(struct call *call)
{
	OP_TRY(op_session_check_name(call->command->verb_value));
	return change_session(call, save);
}

static struct op_error *reset(const struct call *call)
{
	return op_session_reset(call->dir);
}

struct op_error *verb_reset(struct call *call)
{
	return change_session(call, reset);
}
