/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * edition-N [SECONDS [memfd]]: CPU time in FUNCTION(). The editions have the
 * same size and addresses. With "memfd", it runs a copy of itself in memory.
 */
#include <fcntl.h>
#include <limits.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "work.h"

WORKER(FUNCTION)

static int run_from_memory(char **argv)
{
	int self = open("/proc/self/exe", O_RDONLY | O_CLOEXEC);
	int copy = memfd_create("edition", MFD_CLOEXEC);

	argv[2] = NULL;
	if (self >= 0 && copy >= 0 && sendfile(copy, self, NULL, INT_MAX) > 0)
		fexecve(copy, argv, environ);
	return 1;
}

int main(int argc, char **argv)
{
	if (argc > 2)
		return run_from_memory(argv);
	FOR_CPU_SECONDS(number_arg(argc, argv, 1, 1))
		FUNCTION(3000017);
	return 0;
}
