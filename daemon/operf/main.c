/* SPDX-License-Identifier: GPL-2.0-or-later */
/* operf: records one command and all that it starts. */
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>

#include "daemon/operf/options.h"
#include "daemon/privilege/split.h"
#include "daemon/recorder.h"
#include "libop/layout.h"
#include "libop/session.h"
#include "libutil/command.h"
#include "libutil/file.h"
#include "libutil/text.h"

#define PROGRAM "operf"

struct run {
	const struct operf_options *options;
	const char *dir;
	struct op_command command;
};

static struct op_error *print_summary(const struct run *run,
				      struct opd_recorder *recorder)
{
	struct opd_status status = opd_recorder_status(recorder);
	OP_AUTO(free) char *ledger = odb_ledger_describe(&status.ledger);
	OP_AUTO(free) char *dir = op_shell_quote(run->dir);
	if (!ledger || !dir)
		return op_error_nomem();

	bool named = run->options->settings.session_dir;
	fprintf(stderr,
		"Profiling done. Samples: %s. To see them: opreport -l%s%s\n",
		ledger, named ? " --session-dir=" : "", named ? dir : "");
	return NULL;
}

static struct op_error *record(const struct run *run, struct opd_opener *opener,
			       int signal_fd)
{
	OP_AUTO(opd_log_close) struct opd_log log = { 0 };
	OP_TRY(opd_log_open(&log, opd_opener_dir(opener), OP_OPERF_LOG));

	const struct op_warnings user = op_warnings_to_stderr(PROGRAM);
	const struct opd_recorder_config config = {
		.settings = &run->options->settings,
		.target = run->command.pid,
		.start_on_exec = true,
		.verbose = run->options->verbose,
		.log = &log,
		.user = &user,
	};
	OP_AUTO(opd_recorder_close) struct opd_recorder *recorder = NULL;
	OP_TRY(opd_recorder_open(opener, &config, &recorder));
	OP_TRY(opd_recorder_start(recorder));
	fputs(PROGRAM ": Profiler started\n", stderr);
	if (!opd_opener_ready(opener))
		return NULL;

	struct pollfd waits[1 + OPD_RECORDER_WAITS] = { { .fd = signal_fd,
							  .events = POLLIN } };
	OP_TRY(opd_recorder_wait(recorder, waits, 1));
	OP_TRY(opd_recorder_stop(recorder));
	return print_summary(run, recorder);
}

static int work(void *context, struct opd_opener *opener, int signal_fd)
{
	struct run *run = context;

	op_close(&run->command.fd);
	return op_error_exit_status(PROGRAM, record(run, opener, signal_fd));
}

/* Only a command that really runs displaces the sessions that are there. */
static bool on_ready(void *context)
{
	struct run *run = context;
	struct op_error *err = op_command_exec(&run->command);

	if (!err && !run->options->append)
		err = op_error_wrap(op_session_rotate(run->dir),
				    "the command runs unrecorded");
	return op_error_exit_status(PROGRAM, err) == EXIT_SUCCESS;
}

/* The command decides what a signal means. The terminal's it has already. */
static void on_signal(void *context, const struct signalfd_siginfo *info,
		      pid_t worker)
{
	struct run *run = context;

	if (op_command_poll(&run->command))
		kill(worker, SIGTERM);
	else if (info->ssi_signo != SIGCHLD && info->ssi_code != SI_KERNEL)
		kill(run->command.pid, (int)info->ssi_signo);
}

static struct op_error *profile(struct run *run, int *status)
{
	const struct opd_split split = { .session_dir = run->dir,
					 .context = run,
					 .work = work,
					 .ready = on_ready,
					 .signal = on_signal };
	int lock;

	signal(SIGXFSZ, SIG_IGN); /* an error says more */
	OP_TRY(op_session_dir_create(run->dir));
	OP_TRY(op_session_lock(run->dir, &lock));
	struct op_error *err = opd_split_run(&split, status);
	op_session_unlock(run->dir, lock);
	return err;
}

int main(int argc, char **argv)
{
	OP_AUTO(operf_options_release) struct operf_options options = { 0 };
	struct op_error *err =
		operf_options_parse(argc, argv, stdout, &options);
	if (err || options.answered)
		return op_error_exit_status(PROGRAM, err);

	const char *dir = options.settings.session_dir;
	struct run run = { .options = &options,
			   .dir = dir ? dir : OP_LOCAL_SESSION_DIR };
	op_reserve_standard_fds();
	err = op_command_fork(options.command, &run.command);
	if (err)
		return op_error_exit_status(PROGRAM, err);

	int recorder_status = EXIT_FAILURE;
	op_error_exit_status(PROGRAM, profile(&run, &recorder_status));
	op_command_wait(&run.command);

	int status = op_command_imitate(&run.command);
	return status ? status : recorder_status;
}
