/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "libutil/command.h"

#include <errno.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>

/* As shells have them. */
#define EXIT_CANNOT_EXECUTE 126
#define EXIT_NOT_FOUND 127

static int exec_when_told(char *const *argv, int fd)
{
	char go;

	if (TEMP_FAILURE_RETRY(recv(fd, &go, 1, 0)) != 1)
		return EXIT_FAILURE;
	execvp(argv[0], argv);

	int code = errno;
	send(fd, &code, sizeof(code), MSG_NOSIGNAL);
	return code == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_EXECUTE;
}

struct op_error *op_command_fork(char *const *argv, struct op_command *command)
{
	int pair[2];
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, pair) < 0)
		return op_error_new(errno, NULL, "cannot run %s", argv[0]);

	OP_AUTO(close) int ours = pair[0];
	OP_AUTO(close) int theirs = pair[1];
	pid_t pid = fork();
	if (pid < 0)
		return op_error_new(errno, NULL, "cannot run %s", argv[0]);
	if (pid == 0) {
		op_close(&ours);
		_exit(exec_when_told(argv, theirs));
	}
	*command = (struct op_command){ .argv = argv,
					.pid = pid,
					.fd = op_move_fd(&ours) };
	return NULL;
}

struct op_error *op_command_exec(struct op_command *command)
{
	OP_AUTO(close) int fd = op_move_fd(&command->fd);
	int code = 0;

	if (send(fd, "", 1, MSG_NOSIGNAL) < 0 ||
	    TEMP_FAILURE_RETRY(recv(fd, &code, sizeof(code), 0)) < 0)
		return op_error_new(0, NULL, "interrupted before %s began",
				    command->argv[0]);
	if (!code)
		return NULL;
	return op_error_new(
		code,
		code == ENOENT ? "check its name, or give its path" :
				 "check that it is a program that you may run",
		"cannot run %s", command->argv[0]);
}

static void reap(struct op_command *command, int flags)
{
	if (!command->ended)
		command->ended = TEMP_FAILURE_RETRY(waitpid(
					 command->pid, &command->wait_status,
					 flags)) != 0;
}

bool op_command_poll(struct op_command *command)
{
	reap(command, WNOHANG);
	return command->ended;
}

void op_command_wait(struct op_command *command)
{
	op_close(&command->fd);
	reap(command, 0);
}

int op_command_imitate(const struct op_command *command)
{
	int wait_status = command->wait_status;
	if (!WIFSIGNALED(wait_status))
		return WEXITSTATUS(wait_status);

	int number = WTERMSIG(wait_status);
	sigset_t set;
	setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 });
	signal(number, SIG_DFL);
	sigemptyset(&set);
	sigaddset(&set, number);
	sigprocmask(SIG_UNBLOCK, &set, NULL);
	raise(number);
	return 128 + number;
}
