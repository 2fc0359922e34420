/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The event of waits: probes in the scheduler that time each thread off the
 * CPUs. Everything here is for process context, under the device's lock.
 */
#ifndef OP_WAITS_H
#define OP_WAITS_H

#include "oprofile_uapi.h"

/* -ENODEV if the kernel lacks the scheduler's tracepoints. */
int op_waits_check(void);

/*
 * Once the rings are set up for stacks and @event is checked. Whatever the
 * result, op_waits_stop() must follow.
 */
int op_waits_start(const struct oprofile_event *event, u8 index);

/* Every sample is in its ring after it. Harmless when stopped. */
void op_waits_stop(void);

/* Does the work of OPROFILE_IOC_WAITS. */
int op_waits_sample(u64 before_ns);

#endif
