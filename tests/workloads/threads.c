// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * threads [SECONDS]: three threads share the CPU time, in fifty(), thirty() and
 * twenty(). Each prints its function's name and its tid.
 */
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

#include "work.h"

#define UNIT 2000003
#define THREADS 3

WORKER(fifty)
WORKER(thirty)
WORKER(twenty)

static struct part {
	const char *name;
	void (*function)(uint64_t steps);
	uint64_t tenths;
	pthread_t thread;
} parts[THREADS] = {
	{ .name = "fifty", .function = fifty, .tenths = 5 },
	{ .name = "thirty", .function = thirty, .tenths = 3 },
	{ .name = "twenty", .function = twenty, .tenths = 2 },
};

static pthread_barrier_t barrier;
static double seconds;
static bool done;

/* In rounds, so that a change in the machine's speed touches all alike. */
static void *run(void *arg)
{
	const struct part *part = arg;

	printf("%s %d\n", part->name, gettid());
	while (!done) {
		part->function(part->tenths * UNIT);
		pthread_barrier_wait(&barrier);
		if (part == parts)
			done = cpu_seconds() >= seconds / 2;
		pthread_barrier_wait(&barrier);
	}
	return NULL;
}

int main(int argc, char **argv)
{
	seconds = number_arg(argc, argv, 1, 1);
	pthread_barrier_init(&barrier, NULL, THREADS);
	for (int i = 0; i < THREADS; i++)
		if (pthread_create(&parts[i].thread, NULL, run, &parts[i]))
			return 1;
	for (int i = 0; i < THREADS; i++)
		pthread_join(parts[i].thread, NULL);
	return 0;
}
