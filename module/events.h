/* SPDX-License-Identifier: GPL-2.0-or-later */
/* START and STOP: checking a request, and running its events. */
#ifndef OP_EVENTS_H
#define OP_EVENTS_H

#include "oprofile_uapi.h"

extern bool op_timer_only; /* the parameter timer=1 */

/* Process context, under the device's lock. Starts every event, or none. */
int op_events_start(const struct oprofile_start *request);
/* Likewise. Every sample is in its ring after it. Harmless when stopped. */
void op_events_stop(void);

/* For oprofile_info.failed_event. */
u32 op_events_failed(void);

#endif
