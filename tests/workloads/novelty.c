// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * novelty THREADS: one short thread after another, each of which works at the
 * end of call paths that no other has taken.
 */
#include <pthread.h>
#include <unistd.h>

#include "work.h"

#define DEPTH 24
#define THREAD_SECONDS 0.005

WORKER(leaf)

static void left(uint64_t path), right(uint64_t path);
static void (*const volatile turns[])(uint64_t) = { left, right };

/* The bits of @path below its highest are the turns that remain. */
#define TURN(name)                                  \
	static WORK_APART void name(uint64_t path)  \
	{                                           \
		if (path > 1)                       \
			turns[path & 1](path >> 1); \
		else                                \
			leaf(200003);               \
		__asm__ volatile("");               \
	}
TURN(left)
TURN(right)

static void *run(void *arg)
{
	while (cpu_seconds() < THREAD_SECONDS)
		left(1 << DEPTH | random() % (1 << DEPTH));
	return arg;
}

int main(int argc, char **argv)
{
	srandom(getpid());
	for (int count = (int)number_arg(argc, argv, 1, 1); count; count--) {
		pthread_t thread;

		if (pthread_create(&thread, NULL, run, NULL) ||
		    pthread_join(thread, NULL))
			return 1;
	}
	return 0;
}
