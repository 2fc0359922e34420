/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Dates the samples of generated code and its names alike. A moment keeps its
 * date and its order, even if the clock is set or the machine sleeps later.
 */
#ifndef DAEMON_JIT_CALENDAR_H
#define DAEMON_JIT_CALENDAR_H

#include <stdint.h>
#include <time.h>

/** With more steps, older moments are dated by the oldest that is kept. */
#define OPD_CLOCK_STEPS 256

struct opd_clock_step {
	uint64_t from_ns, ahead_ns;
};

/** All zero, and then opd_calendar_check(), is a new one. */
struct opd_calendar {
	struct opd_clock_step steps[OPD_CLOCK_STEPS];
	size_t count;
};

/** Follow the clock from @step on, if it has jumped forwards. */
void opd_calendar_note(struct opd_calendar *calendar,
		       struct opd_clock_step step);

/** The same, for the clock as it is now. */
void opd_calendar_check(struct opd_calendar *calendar);

/** @time_ns of CLOCK_MONOTONIC, in milliseconds since the epoch. */
uint64_t opd_calendar_ms(const struct opd_calendar *calendar, uint64_t time_ns);

/** A file's time on CLOCK_MONOTONIC; 0 if before the boot, and at most now. */
uint64_t opd_stamp_ns(const struct timespec *stamp);

#endif
