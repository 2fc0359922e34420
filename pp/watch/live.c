/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/watch/live.h"

#include <errno.h>

#include "libop/control.h"
#include "libop/layout.h"
#include "libop/session.h"
#include "libutil/text.h"
#include "pp/select/command.h"
#include "pp/select/empty.h"

/* An old ./oprofile_data must not hide the system's daemon. */
static struct op_error *choose_directory(struct pp_query *query)
{
	if (query->session_dir)
		return NULL;
	OP_TRY(pp_query_default_dir(query));
	if (op_session_owner(query->session_dir) ||
	    !op_session_owner(OP_SYSTEM_SESSION_DIR))
		return NULL;
	return pp_set_text(&query->session_dir, OP_SYSTEM_SESSION_DIR);
}

static struct op_error *silence(const char *dir, const char *why,
				const char *remedy)
{
	return op_error_mark(op_error_new(0, remedy,
					  "Nothing is recording in %s%s", dir,
					  why),
			     ENODATA);
}

struct op_error *pp_live_catch_up(struct pp_query *query,
				  const struct op_warnings *warnings)
{
	OP_AUTO(free) char *status = NULL;

	OP_TRY(choose_directory(query));

	const char *dir = query->session_dir;
	struct op_error *err = pp_daemon_ask(dir, OP_VERB_STATUS, &status);
	if (err && err->code == EACCES)
		return err;
	op_warn(warnings, err);
	/* operf has no socket, and stores its samples every few seconds. */
	if (!status)
		return op_session_owner(dir) ?
			       NULL :
			       silence(dir, "",
				       "run opcontrol --start or operf, or name another --session-dir");

	OP_AUTO(free) char *state = op_control_value(status, "state");
	if (!op_text_equal(state, "running"))
		return silence(dir, ": the daemon is paused",
			       "run opcontrol --start");
	op_warn(warnings, pp_daemon_ask(dir, OP_VERB_DUMP, NULL));
	return NULL;
}
