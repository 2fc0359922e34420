// SPDX-License-Identifier: GPL-2.0-or-later
/* spawn COUNT PROGRAM...: runs COUNT processes, the programs taking turns. */
#include <stdbool.h>
#include <sys/wait.h>
#include <unistd.h>

#include "work.h"

static bool run(const char *program)
{
	int status;
	pid_t pid = fork();

	if (!pid) {
		execl(program, program, NULL);
		_exit(127);
	}
	return pid > 0 && waitpid(pid, &status, 0) == pid && !status;
}

int main(int argc, char **argv)
{
	if (argc < 3)
		return 2;

	int count = (int)number_arg(argc, argv, 1, 0);

	for (int i = 0; i < count; i++)
		if (!run(argv[2 + i % (argc - 2)]))
			return 1;
	return 0;
}
