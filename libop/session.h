/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A session directory as a whole: creating, locking, saving and resetting. */
#ifndef LIBOP_SESSION_H
#define LIBOP_SESSION_H

#include <stdbool.h>
#include <sys/types.h>

#include "libutil/error.h"

/** Create @dir with its samples/ and images/, and check that it is writable. */
OP_MUST_CHECK struct op_error *op_session_dir_create(const char *dir);

/**
 * Close samples/ and images/ of @dir, with all that they hold already, to other
 * users; or open them again. Those that do not exist are passed over.
 */
OP_MUST_CHECK struct op_error *op_session_dir_set_private(const char *dir,
							  bool private);

/**
 * Become the one writer of @dir: give it a new lock file, which is locked for
 * writing and has this process's pid. The lock lasts while *@ret, a descriptor,
 * is open in any process, so a crash leaves nothing to clean up. Who can only
 * read @dir cannot hinder this. If another writer holds it, even after a short
 * wait, the error has the code EBUSY and names that process.
 */
OP_MUST_CHECK struct op_error *op_session_lock(const char *dir, int *ret);

/** Remove the lock file and close @fd. */
void op_session_unlock(const char *dir, int fd);

/** The process that holds the lock of @dir, or 0; -1 if it gives no pid. */
pid_t op_session_owner(const char *dir);

/** A descriptor that follows the present lock of @dir, even once it is removed;
 * or -1. */
int op_session_lock_watch(const char *dir);
bool op_session_lock_held(int watch);

/** Check that a session can be saved as @name. */
OP_MUST_CHECK struct op_error *op_session_check_name(const char *name);

/*
 * The rest need the lock, or the daemon's promise not to write (see
 * OP_VERB_HOLD). A reader sees the session whole or not at all.
 */

/** Rename "current" to @name, which must be new. *@saved: there was one. */
OP_MUST_CHECK struct op_error *op_session_save(const char *dir,
					       const char *name, bool *saved);

/** Delete "current", if there is one. */
OP_MUST_CHECK struct op_error *op_session_reset(const char *dir);

/** Let "current", if there is one, replace "previous". */
OP_MUST_CHECK struct op_error *op_session_rotate(const char *dir);

#endif
