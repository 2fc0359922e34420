// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * rusage COMMAND...
 * Runs it, with its output dropped. Prints the milliseconds of CPU time that it
 * and its children took, and the peak in MB of the largest of them.
 */
#include <fcntl.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static double ms_of(struct timeval time)
{
	return 1e3 * (double)time.tv_sec + (double)time.tv_usec / 1e3;
}

int main(int argc, char **argv)
{
	struct rusage usage;
	int status;
	pid_t pid = argc > 1 ? fork() : -1;

	if (pid == 0) {
		int null = open("/dev/null", O_WRONLY | O_CLOEXEC);

		if (null >= 0 && dup2(null, STDOUT_FILENO) >= 0)
			execvp(argv[1], argv + 1);
		perror(argv[1]);
		_exit(1);
	}
	if (pid < 0 || wait4(pid, &status, 0, &usage) < 0 || status) {
		fputs("rusage: the command failed\n", stderr);
		return 1;
	}
	printf("%.3f %.1f\n", ms_of(usage.ru_utime) + ms_of(usage.ru_stime),
	       (double)usage.ru_maxrss / 1024);
	return 0;
}
