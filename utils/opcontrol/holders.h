/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The daemon's processes, known by the lock that they hold. The pid in the lock
 * file will not do: its process may be gone, and the number another's by now.
 */
#ifndef UTILS_OPCONTROL_HOLDERS_H
#define UTILS_OPCONTROL_HOLDERS_H

#include <stdint.h>

#include "libutil/vec.h"

struct holders {
	int watch; /* the lock, or -1 */
	OP_VEC(int) pidfds; /* of those that this user may look into */
};

/** The processes of a daemon that hold the lock of @dir now. */
struct holders holders_find(const char *dir);

/** Whether a daemon holds the lock of @dir, or what is left of one. */
bool holders_are_daemons(const char *dir);

void holders_signal(const struct holders *holders, int signal);

/** Wait until they have exited and the lock is free. False at the deadline. */
bool holders_wait(const struct holders *holders, uint64_t deadline_ns);

void holders_release(struct holders *holders);
OP_DEFINE_AUTO_VALUE(struct holders, holders_release)

#endif
