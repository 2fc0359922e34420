/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * switches THREADS TURNS: a ring of threads passes a turn round, as fast as
 * it can. Prints the microseconds that they spent off a CPU.
 * With 0 turns it prints "ready", and nobody ever gets a turn.
 */
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

#include "work.h"

#define MOST_THREADS 1000

static sem_t turns[MOST_THREADS], started;
static long count;
static atomic_long turns_left, waited_us;

static WORK_APART void pass_on(long self)
{
	long left;

	do {
		sem_wait(&turns[self]);
		left = --turns_left;
		sem_post(&turns[(self + 1) % count]);
	} while (left > 0);
}

static WORK_APART void *member(void *turn)
{
	volatile char ballast[16384]; /* makes the stack worth copying */

	for (size_t i = 0; i < sizeof(ballast); i += 1024)
		ballast[i] = 1;
	sem_post(&started);

	double start = off_seconds();
	pass_on((sem_t *)turn - turns);
	waited_us += (long)(1e6 * (off_seconds() - start));
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t threads[MOST_THREADS];
	long wanted = (long)number_arg(argc, argv, 1, 2);

	if (wanted < 1 || wanted > MOST_THREADS)
		return 2;
	count = wanted;
	turns_left = (long)number_arg(argc, argv, 2, 1);
	sem_init(&started, 0, 0);
	for (long i = 0; i < wanted; i++) {
		sem_init(&turns[i], 0, 0);
		if (pthread_create(&threads[i], NULL, member, &turns[i]))
			return 1;
		sem_wait(&started);
	}
	if (!turns_left) {
		puts("ready");
		fflush(stdout);
		pause();
	}
	sem_post(&turns[0]);
	for (long i = 0; i < wanted; i++)
		pthread_join(threads[i], NULL);
	printf("%ld\n", (long)waited_us);
	return 0;
}
