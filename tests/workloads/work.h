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
#include <unistd.h>

/* Each step waits for the one before, so its cost depends on little else. */
static inline __attribute__((always_inline)) void work(uint64_t steps)
{
	for (uint64_t x = 1; steps; steps--) {
		x = x * x + steps;
		__asm__ volatile("" : "+r"(x));
	}
}

/*
 * @mean, give or take a half, for this process. Its timer starts with it, so
 * equal short runs would all be rounded the same way, to whole samples.
 */
static inline uint64_t steps_around(uint64_t mean)
{
	uint32_t fraction = (uint32_t)getpid() * 2654435769U;

	return mean / 2 + (mean * fraction >> 32);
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

/* Equal rounds of work, for some CPU time. */
struct spell {
	double left, last;
};

/*
 * A virtual machine's CPU time goes on while its host is busy elsewhere, and
 * brings no samples then. So a round counts for at most three times the fastest
 * one before it.
 */
static inline void spell_count_round(struct spell *spell)
{
	const double shortest = 0.0002, most_for_first = 0.05;
	static double fastest;
	double took = cpu_seconds() - spell->last;
	double most = fastest ? 3 * fastest : most_for_first;

	spell->left -= took < most ? took : most;
	spell->last += took;
	if (took > shortest && (!fastest || took < fastest))
		fastest = took;
}

#define FOR_CPU_SECONDS(seconds)                                              \
	for (struct spell spell = { seconds, cpu_seconds() }; spell.left > 0; \
	     spell_count_round(&spell))

static inline double wall_seconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* A clock that runs only while the calling thread does not. */
static inline double off_seconds(void)
{
	return wall_seconds() - cpu_seconds();
}

/* Argument @index as a number, or @otherwise if there is none. */
static inline double number_arg(int argc, char **argv, int index,
				double otherwise)
{
	return index < argc ? strtod(argv[index], NULL) : otherwise;
}

#endif
