/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Paths and globs that select images, as users type them. */
#ifndef PP_SELECT_PATHS_H
#define PP_SELECT_PATHS_H

#include "libutil/error.h"
#include "libutil/vec.h"

/**
 * Append each pattern that @word may mean: itself, itself from the current
 * directory, and what it leads to through symbolic links.
 */
OP_MUST_CHECK struct op_error *pp_paths_add(struct op_strings *patterns,
					    const char *word);

/** Whether @path is one of @patterns, or matches one; "*" crosses "/". */
bool pp_paths_match(const struct op_strings *patterns, const char *path);

#endif
