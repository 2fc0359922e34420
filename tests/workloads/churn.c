// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * churn SECONDS DECOY: works in steady() while four threads map and unmap
 * memory without pause. Some of it is the file DECOY, as code that never runs.
 */
#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>

#include "work.h"

#define THREADS 4
#define BYTES (256 << 10)
#define DECOY_EVERY 16

WORKER(steady)

static int decoy;

static void map_and_unmap(int protection, int flags, int fd)
{
	void *memory = mmap(NULL, BYTES, protection, flags, fd, 0);

	if (memory == MAP_FAILED || munmap(memory, BYTES))
		abort();
}

static void *churn(void *arg)
{
	for (;;) {
		map_and_unmap(PROT_READ | PROT_EXEC, MAP_PRIVATE, decoy);
		for (int i = 0; i < DECOY_EVERY; i++)
			map_and_unmap(
				PROT_READ | PROT_WRITE,
				MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1);
	}
	return arg;
}

int main(int argc, char **argv)
{
	pthread_t thread;

	if (argc != 3)
		return 2;
	decoy = open(argv[2], O_RDONLY);
	for (int i = 0; i < THREADS; i++)
		if (pthread_create(&thread, NULL, churn, NULL))
			return 1;

	double end = cpu_seconds() + number_arg(argc, argv, 1, 0);

	while (cpu_seconds() < end)
		steady(5000011);
	return 0;
}
