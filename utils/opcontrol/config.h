/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The daemonrc as a file: finding it, and replacing it atomically. */
#ifndef UTILS_OPCONTROL_CONFIG_H
#define UTILS_OPCONTROL_CONFIG_H

#include "libop/daemonrc.h"

struct config {
	char *path;
	char *text; /* as it was read; NULL if there is no file */
	struct op_daemonrc rc;
	char *staged, *target; /* the new file, and what it will replace */
};

/**
 * Read @path, or with NULL the user's own file. A missing file gives the
 * defaults, and so does a failure. Release *@ret in any case.
 */
OP_MUST_CHECK struct op_error *config_load(const char *path,
					   const struct op_warnings *warnings,
					   struct config *ret);

/** Write the new file beside the old, so that committing it can hardly fail. */
OP_MUST_CHECK struct op_error *config_stage(struct config *config);

/** Put what was staged, if anything, in place. */
OP_MUST_CHECK struct op_error *config_commit(struct config *config);

/** What was staged but not committed is removed. */
void config_release(struct config *config);

#endif
