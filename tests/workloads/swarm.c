// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * swarm [WAVES]: in each wave 100 threads begin, take new names, work in buzz()
 * and sleep at their own depth of descend(), and end.
 */
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#include "work.h"

#define THREADS 100

WORKER(buzz)

/* NOLINTNEXTLINE(misc-no-recursion) */
static WORK_APART void descend(uintptr_t depth)
{
	if (depth) {
		descend(depth - 1);
	} else {
		buzz(200000);
		usleep(30000);
	}
	__asm__ volatile(""); /* no tail call */
}

static void *run(void *unused)
{
	char name[16];

	snprintf(name, sizeof(name), "bee-%d", gettid());
	pthread_setname_np(pthread_self(), name);
	descend(1 + gettid() % 20);
	return unused;
}

int main(int argc, char **argv)
{
	pthread_t threads[THREADS];

	for (int waves = (int)number_arg(argc, argv, 1, 1); waves--;) {
		for (int i = 0; i < THREADS; i++)
			if (pthread_create(&threads[i], NULL, run, NULL))
				return 1;
		for (int i = 0; i < THREADS; i++)
			pthread_join(threads[i], NULL);
	}
	return 0;
}
