/* SPDX-License-Identifier: GPL-2.0-or-later */
/* OProfile 0.9 archived a session directory at its own path, whatever it was.
 */
#ifndef PP_SELECT_ARCHIVED_H
#define PP_SELECT_ARCHIVED_H

#include "libutil/vec.h"

/**
 * Append the path inside @archive, from its "/", of each directory there that
 * has a samples/. False without memory.
 */
OP_MUST_CHECK bool pp_archived_session_dirs(const char *archive,
					    struct op_strings *dirs);

#endif
