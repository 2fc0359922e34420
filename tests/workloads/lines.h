/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef TESTS_WORKLOADS_LINES_H
#define TESTS_WORKLOADS_LINES_H

/* A whole loop on the line that uses it. Divisions outweigh all else at -O0. */
#define SPIN(steps)                                      \
	for (unsigned long x = 1, n = (steps); n; n--) { \
		x = ~0UL / (~0UL / (x | 3) | 5);         \
		__asm__ volatile("" : "+r"(x));          \
	}

static inline __attribute__((always_inline)) void
spin_inline(unsigned long size)
{
	SPIN(size); /* TEN */
}

#endif
