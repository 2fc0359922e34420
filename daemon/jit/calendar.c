/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "daemon/jit/calendar.h"

#include <string.h>

#include "libutil/clock.h"

#define LEAST_STEP_NS (100 * OP_NS_PER_MS)

void opd_calendar_note(struct opd_calendar *calendar,
		       struct opd_clock_step step)
{
	struct opd_clock_step *steps = calendar->steps;

	if (calendar->count &&
	    (int64_t)(step.ahead_ns - steps[calendar->count - 1].ahead_ns) <=
		    (int64_t)LEAST_STEP_NS)
		return;
	if (calendar->count == OPD_CLOCK_STEPS)
		memmove(steps, steps + 1, --calendar->count * sizeof(*steps));
	steps[calendar->count++] = step;
}

void opd_calendar_check(struct opd_calendar *calendar)
{
	uint64_t wall_ns = op_clock_ns(CLOCK_REALTIME);
	uint64_t now_ns = op_monotonic_ns();

	opd_calendar_note(calendar,
			  (struct opd_clock_step){ now_ns, wall_ns - now_ns });
}

uint64_t opd_calendar_ms(const struct opd_calendar *calendar, uint64_t time_ns)
{
	const struct opd_clock_step *steps = calendar->steps;
	size_t count = calendar->count;

	while (count > 1 && steps[count - 1].from_ns > time_ns)
		count--;
	return (time_ns + (count ? steps[count - 1].ahead_ns : 0)) /
	       OP_NS_PER_MS;
}

uint64_t opd_stamp_ns(const struct timespec *stamp)
{
	__int128 age_ns =
		(__int128)op_clock_ns(CLOCK_REALTIME) -
		((__int128)stamp->tv_sec * OP_NS_PER_S + stamp->tv_nsec);
	uint64_t now_ns = op_monotonic_ns();

	if (age_ns < 0)
		return now_ns;
	return age_ns < now_ns ? now_ns - (uint64_t)age_ns : 0;
}
