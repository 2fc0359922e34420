/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Work of a known size. Shares are fixed in steps, never in time, so that they
 * hold on a loaded machine and in an emulator.
 */
#ifndef TESTS_WORKLOADS_WORK_H
#define TESTS_WORKLOADS_WORK_H

#include <stdint.h>
#include <stdlib.h>
#include <time.h>

/* Each step waits for the one before, so its cost depends on little else. */
static inline __attribute__((always_inline)) void work(uint64_t steps)
{
	for (uint64_t x = 1; steps; steps--) {
		x = x * x + steps;
		__asm__ volatile("" : "+r"(x));
	}
}

/* Defines a function that does its work itself, under its own name. */
#ifdef __clang__
#define WORK_APART __attribute__((noinline, aligned(64)))
#else
#define WORK_APART __attribute__((noipa, aligned(64)))
#endif
#define WORKER(name)                                \
	static WORK_APART void name(uint64_t steps) \
	{                                           \
		work(steps);                        \
	}

/* The CPU time that the calling thread has used. */
static inline double cpu_seconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* A clock that runs only while the calling thread does not. */
static inline double off_seconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9 - cpu_seconds();
}

/* Argument @index as a number, or @otherwise if there is none. */
static inline double number_arg(int argc, char **argv, int index,
				double otherwise)
{
	return index < argc ? strtod(argv[index], NULL) : otherwise;
}

#endif
