/* SPDX-License-Identifier: GPL-2.0-or-later */
/* operf: records a command, a process tree, a cgroup or the whole system. */
#include <errno.h>
#include <poll.h>
#include <signal.h>

#include "daemon/operf/record.h"
#include "daemon/operf/values.h"
#include "daemon/privilege/split.h"
#include "libop/layout.h"
#include "libop/session.h"
#include "libutil/command.h"
#include "libutil/file.h"
#include "libutil/progress.h"

#define PROGRAM OPERF_PROGRAM

struct run {
	struct operf_job job;
	struct op_command command; /* if the options have one */
	bool interrupted, begun;
};

static int work(void *context, struct opd_opener *opener, int signal_fd)
{
	struct run *run = context;

	op_close(&run->command.fd);

	struct op_error *err = operf_record(&run->job, opener, signal_fd);
	op_progress_end(); /* the worker ends by _exit() */
	return op_error_exit_status(PROGRAM, err);
}

/* Only a recording that really begins displaces the sessions that are there. */
static struct op_error *begin(struct run *run)
{
	const struct operf_options *options = run->job.options;

	if (run->interrupted)
		return op_error_new(0, "the sessions are as they were",
				    "interrupted before recording began");
	if (options->command)
		OP_TRY(op_command_exec(&run->command));
	if (options->append)
		return NULL;
	return op_error_wrap(op_session_rotate(run->job.dir),
			     options->command ? "the command runs unrecorded" :
						"cannot begin a new session");
}

static bool on_ready(void *context)
{
	struct run *run = context;

	run->begun = op_error_exit_status(PROGRAM, begin(run)) == EXIT_SUCCESS;
	return run->begun;
}

/* The command decides what a signal means. The terminal's it has already. */
static void pass_on(const struct op_command *command,
		    const struct signalfd_siginfo *info)
{
	if (info->ssi_signo != SIGCHLD && info->ssi_code != SI_KERNEL)
		kill(command->pid, (int)info->ssi_signo);
}

/* A shell's background job has SIGINT ignored too, but must stop on that. */
static bool asks_to_stop(uint32_t number)
{
	struct sigaction action;

	if (number == SIGHUP) /* not under nohup */
		return sigaction(SIGHUP, NULL, &action) < 0 ||
		       action.sa_handler != SIG_IGN;
	return number != SIGCHLD;
}

static void on_signal(void *context, const struct signalfd_siginfo *info,
		      pid_t worker)
{
	struct run *run = context;
	bool has_command = run->job.options->command;

	if (has_command ? op_command_poll(&run->command) :
			  asks_to_stop(info->ssi_signo)) {
		run->interrupted = true;
		kill(worker, SIGTERM);
	} else if (has_command) {
		pass_on(&run->command, info);
	}
}

static struct op_error *profile(struct run *run, int *status)
{
	const char *dir = run->job.dir, *cgroup = run->job.options->cgroup;
	const struct opd_split split = { .session_dir = dir,
					 .grant = opd_grant_for(
						 &run->job.options->settings),
					 .context = run,
					 .work = work,
					 .ready = on_ready,
					 .signal = on_signal };
	int lock;

	signal(SIGXFSZ, SIG_IGN); /* an error says more */
	if (cgroup)
		OP_TRY(operf_open_cgroup(cgroup, &run->job.cgroup_fd));
	OP_TRY(op_session_dir_create(dir));
	OP_TRY(op_session_lock(dir, &lock));
	struct op_error *err = opd_split_run(&split, status);
	op_session_unlock(dir, lock);
	return err;
}

/* A command may outlast the recording, and still gets its signals. */
static int see_out(struct op_command *command, int signal_fd)
{
	struct pollfd wait = { .fd = signal_fd, .events = POLLIN };
	struct signalfd_siginfo info;

	op_close(&command->fd);
	while (signal_fd >= 0 && !op_command_poll(command) &&
	       TEMP_FAILURE_RETRY(poll(&wait, 1, -1)) > 0)
		if (read(signal_fd, &info, sizeof(info)) > 0)
			pass_on(command, &info);
	op_command_wait(command);
	return op_command_imitate(command);
}

static int run_all(const struct operf_options *options)
{
	const char *dir = options->settings.session_dir;
	struct run run = { .job = { .options = options,
				    .dir = dir ? dir : OP_LOCAL_SESSION_DIR,
				    .target = options->pid },
			   .command.fd = -1 };

	if (options->command) {
		struct op_error *err =
			op_command_fork(options->command, &run.command);
		if (err)
			return op_error_exit_status(PROGRAM, err);
		run.job.target = run.command.pid;
	}

	OP_AUTO(close) int signal_fd = opd_split_signals();
	int recorder_status = EXIT_FAILURE;
	op_error_exit_status(PROGRAM, profile(&run, &recorder_status));

	int status = options->command ? see_out(&run.command, signal_fd) : 0;
	if (status)
		return status;
	return run.begun ? recorder_status : EXIT_FAILURE;
}

int main(int argc, char **argv)
{
	OP_AUTO(operf_options_release) struct operf_options options = { 0 };
	struct op_error *err =
		operf_options_parse(argc, argv, stdout, &options);
	if (err || options.answered)
		return op_error_exit_status(PROGRAM, err);

	op_reserve_standard_fds();
	return run_all(&options);
}
