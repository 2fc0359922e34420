/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * waits CASE [NUMBER]: waits in known functions, and prints for each its name,
 * the microseconds that it spent off a CPU, those that it took in all, and when
 * it began.
 */
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "work.h"

#define SHORT_SECONDS 100e-6
/* What such a sleep takes, with the timer's slack and the wake-up. */
#define SHORT_TAKES_SECONDS 160e-6

static double number;
static _Thread_local double last_wait; /* what the latest WAITER measured */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static void doze(double seconds)
{
	long ns = (long)(seconds * 1e9);

	nanosleep(&(struct timespec){ ns / 1000000000, ns % 1000000000 }, NULL);
}

static void spin(double seconds)
{
	for (double end = cpu_seconds() + seconds; cpu_seconds() < end;)
		work(100000);
}

static WORK_APART void repeat(const char *name, void (*wait)(double),
			      double seconds, int times)
{
	double cpu = cpu_seconds(), began = wall_seconds();

	while (times--)
		wait(seconds);

	double took = wall_seconds() - began;

	last_wait = took - (cpu_seconds() - cpu);
	printf("%s %.0f %.0f %.0f\n", name, 1e6 * last_wait, 1e6 * took,
	       1e6 * began);
}

/* Their frames are of one size, so only a return address tells them apart. */
#define WAITER(name, wait, seconds, times)           \
	static WORK_APART void *name(void *unused)   \
	{                                            \
		spin(0.02);                          \
		repeat(#name, wait, seconds, times); \
		return unused;                       \
	}

static void lock(double unused)
{
	(void)unused;
	pthread_mutex_lock(&mutex);
	pthread_mutex_unlock(&mutex);
}

WAITER(sleeper, doze, number, 1)
WAITER(napper, doze, number / 50, 50)
WAITER(locker, lock, 0, 1)
WAITER(holder, doze, number, 1)
WAITER(first_rival, spin, number, 1)
WAITER(second_rival, spin, number, 1)
WAITER(short_waits, doze, SHORT_SECONDS, (int)number)
WAITER(quiet_waits, doze, (number * SHORT_TAKES_SECONDS / 100), 100)
WAITER(long_wait, doze, (last_wait ?: number * SHORT_TAKES_SECONDS), 1)

static void together(void *(*there)(void *), void *(*here)(void *))
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, there, NULL))
		exit(1);
	here(NULL);
	pthread_join(thread, NULL);
}

static void *hold_and_release(void *unused)
{
	holder(unused);
	pthread_mutex_unlock(&mutex);
	return unused;
}

static void stay_on_this_cpu(void)
{
	cpu_set_t one;

	CPU_ZERO(&one);
	CPU_SET(sched_getcpu(), &one);
	if (sched_setaffinity(0, sizeof(one), &one))
		exit(1);
}

/* Until its input ends. */
static WORK_APART void reader(void)
{
	spin(0.05);
	puts("ready");
	fflush(stdout);
	while (getchar() != EOF)
		;
}

static void *exec_sleeper(void *program)
{
	sleeper(NULL);
	fflush(stdout);
	execl(program, program, "nap", "0.3", NULL);
	exit(1);
}

int main(int argc, char **argv)
{
	const char *name = argc > 1 ? argv[1] : "";
	pthread_t thread;

	number = number_arg(argc, argv, 2, 1);
	if (strcmp(name, "sleep") == 0) {
		sleeper(NULL);
		napper(NULL);
	} else if (strcmp(name, "nap") == 0) {
		napper(NULL);
	} else if (strcmp(name, "mutex") == 0) {
		pthread_mutex_lock(&mutex);
		together(locker, hold_and_release);
	} else if (strcmp(name, "cpu") == 0) {
		stay_on_this_cpu();
		together(first_rival, second_rival);
	} else if (strcmp(name, "short-long") == 0) {
		short_waits(NULL);
		long_wait(NULL);
	} else if (strcmp(name, "long-short") == 0) {
		long_wait(NULL);
		short_waits(NULL);
	} else if (strcmp(name, "short+long") == 0) {
		together(short_waits, long_wait);
	} else if (strcmp(name, "short+nap") == 0) {
		together(short_waits, quiet_waits);
	} else if (strcmp(name, "exec") == 0) {
		if (!pthread_create(&thread, NULL, exec_sleeper, argv[0]))
			pause();
		return 1;
	} else if (strcmp(name, "read") == 0) {
		reader();
	} else {
		return 2;
	}
	return 0;
}
