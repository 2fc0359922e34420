/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A thread that fills and sweeps the store, so that sampling never waits for a
 * copy. All of these are for the recorder's own thread.
 */
#ifndef DAEMON_IMAGES_COPIER_H
#define DAEMON_IMAGES_COPIER_H

#include "daemon/images/store.h"

struct opd_copier;

/** A request for a copy. No sweep drops the copy while its request exists. */
struct opd_copy;

enum opd_audience {
	OPD_FOR_READERS, /* public if every user can open it by its path */
	OPD_FOR_ALL,
};

/**
 * Start the thread, once privilege is given up. @outsider: this process is now
 * an unprivileged user who does not own the session; otherwise it cannot tell
 * what others may read. @store is copied; its directory and @log outlive the
 * copier.
 */
OP_MUST_CHECK struct op_error *opd_copier_start(const struct opd_store *store,
						bool outsider,
						const struct op_warnings *log,
						struct opd_copier **ret);

/** Every request has been ended. NULL is allowed. */
void opd_copier_free(struct opd_copier *copier);

/**
 * Ask for a copy of @fd, which this takes over. @path and @identity are the
 * image's, and outlive the request. NULL if the request cannot be taken.
 */
struct opd_copy *opd_copier_ask(struct opd_copier *copier, int fd,
				const char *path,
				const struct op_identity *identity,
				enum opd_audience audience);

/**
 * Whether @copy has been dealt with. *@name is then its name, or NULL after a
 * failure, which is logged.
 */
bool opd_copy_poll(struct opd_copy *copy, const char **name);

/** End the request, waiting if it is being served. NULL is allowed. */
void opd_copy_end(struct opd_copy *copy);

/** Have the copies that nothing uses dropped. */
void opd_copier_sweep(struct opd_copier *copier);

/** While @held, sessions may be renamed, so there is no sweep. */
void opd_copier_hold(struct opd_copier *copier, bool held);

/** What the latest sweep found, with the copies made since. */
struct opd_budget opd_copier_budget(struct opd_copier *copier);

/** A number that stands for all that has been asked so far. */
uint64_t opd_copier_ticket(struct opd_copier *copier);

/** Whether @ticket has been served, after a wait of at most @timeout_ns. */
bool opd_copier_wait(struct opd_copier *copier, uint64_t ticket,
		     uint64_t timeout_ns);

#endif
