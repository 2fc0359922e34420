// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * interrupted [SECONDS [KB]]: a thread with that much on its stack watches the
 * clock, and prints the microseconds that interrupts took from each second.
 */
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "work.h"

/* A shorter gap is the loop's own, and a longer one another task's turn. */
#define LEAST_NS 500
#define MOST_NS 100000

static double seconds;
static size_t stack_bytes;

static int64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static void *watch(void *unused)
{
	char live[stack_bytes + 1];
	int64_t ran = 0, taken = 0, end = (int64_t)(seconds * 1e9);

	memset(live, 1, sizeof(live));
	__asm__ volatile("" : : "r"(live) : "memory");
	for (int64_t last = now_ns(); ran < end;) {
		int64_t gap = now_ns() - last;

		last += gap;
		if (gap > MOST_NS)
			continue;
		ran += gap;
		if (gap > LEAST_NS)
			taken += gap;
	}
	printf("%.1f\n", 1e6 * (double)taken / (double)ran);
	return unused;
}

static void *nothing(void *unused)
{
	return unused;
}

/* As in a server, another thread's guard page ends what can be copied. */
int main(int argc, char **argv)
{
	pthread_t above, thread;

	seconds = number_arg(argc, argv, 1, 1);
	stack_bytes = (size_t)number_arg(argc, argv, 2, 0) << 10;
	return pthread_create(&above, NULL, nothing, NULL) ||
	       pthread_create(&thread, NULL, watch, NULL) ||
	       pthread_join(thread, NULL);
}
