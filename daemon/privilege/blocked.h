/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef DAEMON_PRIVILEGE_BLOCKED_H
#define DAEMON_PRIVILEGE_BLOCKED_H

#include <sys/types.h>

/**
 * For the broker: a file in memory with the user stack pointer of the blocked
 * thread @tid, as 64 bits, and the bytes from there; or -errno. The kernel says
 * where that is, so the worker sees no more than a sample would show it.
 */
int opd_copy_blocked_stack(pid_t tid);

#endif
