/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finding out, on this very thread, whether an event really works. */
#ifndef LIBOP_EVENTS_PROBE_H
#define LIBOP_EVENTS_PROBE_H

#include "libop/events/counter.h"

struct op_probe {
	int code; /* the errno of opening it, or 0 */
	bool overflowed;
};

/** Keep the CPU busy until @event, which is cycles or the like, overflows. */
struct op_probe op_event_probe(const struct op_event *event);

/**
 * The speed of this CPU, to three figures, by a few milliseconds on the cycle
 * counter; 0 if there is none, or it may not be used.
 */
uint64_t op_probe_khz(void);

#endif
