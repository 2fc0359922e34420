/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Samples of the waits that are still in progress. */
#ifndef OP_ROLLCALL_H
#define OP_ROLLCALL_H

#include <linux/types.h>

/*
 * Process context, under the device's lock, while waits are timed. Samples
 * those that began before @before_ns, as @event. -EAGAIN if it has stopped
 * short, after at least one, because a ring is filling.
 */
int op_rollcall(u8 event, u64 before_ns);

#endif
