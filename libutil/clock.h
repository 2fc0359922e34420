/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The two clocks. */
#ifndef LIBUTIL_CLOCK_H
#define LIBUTIL_CLOCK_H

#include <stdint.h>
#include <time.h>

#define OP_NS_PER_US 1000ULL
#define OP_NS_PER_MS 1000000ULL
#define OP_NS_PER_S 1000000000ULL
#define OP_US_PER_MS 1000ULL
#define OP_US_PER_S 1e6 /* for times that are shown */

static inline uint64_t op_clock_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * OP_NS_PER_S + now.tv_nsec;
}

static inline uint64_t op_monotonic_ns(void)
{
	return op_clock_ns(CLOCK_MONOTONIC);
}

/** Milliseconds since the epoch. */
static inline uint64_t op_wall_ms(void)
{
	return op_clock_ns(CLOCK_REALTIME) / OP_NS_PER_MS;
}

#endif
