// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * touch-pages PAGES [GATE]: three threads take 1, 2 and 3 times PAGES page
 * faults. With a GATE, the second prints its tid, all wait for that file to
 * exist, and only then is the third born.
 */
#include <pthread.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "work.h"

static size_t pages;
static const char *gate;

static void touch(size_t count)
{
	size_t page = getpagesize(), size = count * page;
	char *memory = mmap(NULL, size + page, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (memory == MAP_FAILED)
		exit(1);
	madvise(memory, size + page, MADV_NOHUGEPAGE);
	for (size_t at = 0; at < size; at += page)
		((volatile char *)memory)[at] = 1;
	munmap(memory, size + page);
}

static void wait_at_gate(void)
{
	while (gate && access(gate, F_OK) != 0)
		usleep(10000);
}

static void *second(void *unused)
{
	if (gate)
		dprintf(STDOUT_FILENO, "%d\n", gettid());
	wait_at_gate();
	touch(2 * pages);
	return unused;
}

static void *third(void *unused)
{
	touch(3 * pages);
	return unused;
}

int main(int argc, char **argv)
{
	pthread_t early, late;

	pages = (size_t)number_arg(argc, argv, 1, 0);
	gate = argc > 2 ? argv[2] : NULL;
	if (pthread_create(&early, NULL, second, NULL))
		return 1;
	wait_at_gate();
	if (pthread_create(&late, NULL, third, NULL))
		return 1;
	touch(pages);
	return pthread_join(early, NULL) || pthread_join(late, NULL);
}
