/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The timer event: a jittered hrtimer on each online CPU. */
#ifndef OP_TIMER_H
#define OP_TIMER_H

#include "oprofile_uapi.h"

/*
 * Process context, under the device's lock, once the rings are set up and
 * @event is checked. CPUs that come online later get a ring and a timer too.
 */
int op_timer_start(const struct oprofile_event *event, u8 index);

/* Likewise. No handler runs after it. Harmless when stopped. */
void op_timer_stop(void);

#endif
