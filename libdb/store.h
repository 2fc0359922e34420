/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The copies in images/, which all the sessions of a directory share. */
#ifndef LIBDB_STORE_H
#define LIBDB_STORE_H

#include <stdint.h>

#include "libutil/dir.h"
#include "libutil/map.h"
#include "libutil/vec.h"

/** What remains in images/. */
struct odb_store_use {
	uint64_t copies; /* their lengths */
	/* The disk space of all its files, by what keeps them: */
	uint64_t saved; /* a session other than the current one */
	uint64_t history; /* only the current session */
	uint64_t rest;
};

/** Add the names in @name that begin with no dot. False if some are missing. */
bool odb_store_list(struct op_dir *dir, const char *name,
		    struct op_strings *names);

/**
 * Delete the recorder's copies, and its names of generated code, in the session
 * directory @dir that neither a session nor a key of @keep names; @keep gains
 * those of the sessions. While a session cannot be read, nothing is deleted. No
 * session may be renamed meanwhile.
 */
struct odb_store_use odb_store_sweep(struct op_dir *dir, struct op_map *keep);

#endif
