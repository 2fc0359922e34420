/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The text of a daemonrc: settings as KEY=VALUE lines. See opcontrol(1). */
#ifndef LIBOP_DAEMONRC_H
#define LIBOP_DAEMONRC_H

#include "libop/assignment.h"
#include "libop/settings.h"

#define OP_DAEMONRC_MAX (1 << 20) /* bytes */

struct op_daemonrc_line {
	char *text;
	size_t number;
	struct op_assignment assignment; /* an old key has its present name */
	const struct op_setting *setting; /* that its key belongs to, or NULL */
	struct op_error
		*fault; /* why it has no effect; names the file and line */
	bool surplus; /* an event beyond NR_CHOSEN */
};

struct op_daemonrc {
	struct op_settings
		settings; /* the defaults, changed by the good lines */
	/* Where a daemon was running when the session directory was changed. */
	char *daemon_dir;
	OP_VEC(struct op_daemonrc_line) lines;
};

/**
 * Read the @size bytes of @text, which came from the file @name. A bad line is
 * no failure: it has a fault. Release *@ret even on failure.
 */
OP_MUST_CHECK struct op_error *
op_daemonrc_parse(const char *name, const char *text, size_t size,
		  const struct op_warnings *warnings, struct op_daemonrc *ret);

/**
 * The file for the settings that @rc has now, which the caller frees. Comments
 * and the lines that hold no setting stay as they were.
 */
OP_MUST_CHECK struct op_error *op_daemonrc_format(const struct op_daemonrc *rc,
						  char **ret);

/** The effective user's daemonrc, to be freed; NULL without memory. */
char *op_daemonrc_path(void);

/** Where that file has opcontrol record, to be freed; NULL if it is silent. */
char *op_daemonrc_session_dir(void);

void op_daemonrc_release(struct op_daemonrc *rc);
OP_DEFINE_AUTO_VALUE(struct op_daemonrc, op_daemonrc_release)

#endif
