/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "utils/opcontrol/program.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "libutil/file.h"
#include "libutil/text.h"

#define MAX_COMPLAINT_BYTES (1 << 20)

/* Returns 0 or an errno value. */
static int spawn_and_wait(char *const *argv, int error_fd, int *status)
{
	posix_spawn_file_actions_t actions;
	pid_t pid = 0;

	signal(SIGCHLD, SIG_DFL); /* if it is ignored, the status is lost */
	fflush(stdout);
	int code = posix_spawn_file_actions_init(&actions);
	if (code)
		return code;
	code = posix_spawn_file_actions_adddup2(&actions, error_fd,
						STDERR_FILENO);
	if (!code)
		code = posix_spawnp(&pid, argv[0], &actions, NULL, argv,
				    environ);
	posix_spawn_file_actions_destroy(&actions);
	if (!code && TEMP_FAILURE_RETRY(waitpid(pid, status, 0)) < 0)
		return errno;
	return code;
}

static struct op_error *failure(const char *name, int status, char *complaints)
{
	size_t length = strlen(complaints);

	if (length && complaints[length - 1] == '\n')
		complaints[length - 1] = '\0';

	const char *end = strrchr(complaints, '\n');
	const char *last = end ? end + 1 : complaints;
	fwrite(complaints, 1, last - complaints, stderr);
	if (WIFSIGNALED(status))
		return op_error_new(0, NULL, "%s was ended by signal %d%s%s",
				    name, WTERMSIG(status), *last ? ": " : "",
				    last);
	if (!*last)
		return op_error_new(0, NULL, "%s exited with status %d", name,
				    WEXITSTATUS(status));
	return op_error_new(0, NULL, "%s", last);
}

struct op_error *program_run(char *const *argv)
{
	/* Not a pipe, whose end a program that detaches could keep open. */
	OP_AUTO(close) int fd = memfd_create("stderr", MFD_CLOEXEC);
	OP_AUTO(free) char *complaints = NULL;
	int status = 0;
	int code = fd < 0 ? errno : spawn_and_wait(argv, fd, &status);

	if (!code)
		code = lseek(fd, 0, SEEK_SET) < 0 ?
			       errno :
			       -op_read_all(fd, MAX_COMPLAINT_BYTES,
					    &complaints, NULL);
	if (code || !complaints)
		return op_error_new(code, NULL, "cannot run %s", argv[0]);
	if (status)
		return failure(op_base_name(argv[0]), status, complaints);
	fputs(complaints, stderr);
	return NULL;
}

char *program_find(const char *name, const char *build_dir)
{
	const char *const places[] = { "", build_dir };
	OP_AUTO(free) char *self = realpath("/proc/self/exe", NULL);

	for (size_t i = 0; self && i < OP_COUNT(places); i++) {
		OP_AUTO(free)
		char *path = op_format("%.*s%s%s",
				       (int)(op_base_name(self) - self), self,
				       places[i], name);

		if (path && access(path, X_OK) == 0)
			return realpath(path, NULL);
	}
	return op_format(OP_BINDIR "/%s", name);
}
