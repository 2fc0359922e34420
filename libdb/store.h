/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The copies in images/, which all the sessions of a directory share. */
#ifndef LIBDB_STORE_H
#define LIBDB_STORE_H

#include <stdint.h>

#include "libutil/dir.h"
#include "libutil/map.h"

/**
 * Delete the recorder's copies, and its names of generated code, in the session
 * directory @dir that neither a session nor a key of @keep names; @keep gains
 * those of the sessions. While a session cannot be read, nothing is deleted. No
 * session may be renamed meanwhile. Returns the bytes of the copies that
 * remain.
 */
uint64_t odb_store_sweep(struct op_dir *dir, struct op_map *keep);

#endif
