/* SPDX-License-Identifier: GPL-2.0-or-later */
/* oprofiled: the recorder that opcontrol starts and talks to. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>

#include "daemon/options.h"
#include "daemon/privilege/split.h"
#include "daemon/service.h"
#include "libop/control.h"
#include "libop/layout.h"
#include "libop/session.h"
#include "libutil/file.h"
#include "libutil/text.h"

#define PROGRAM "oprofiled"

struct daemon {
	const struct opd_options *options;
	char *dir;
	int listen_fd;
	int ready_fd; /* a byte on it lets the starting process exit with 0 */
	pid_t pid;
	uid_t owner;
};

static void leave_terminal(void)
{
	OP_AUTO(close) int null = open("/dev/null", O_RDWR | O_CLOEXEC);

	for (int fd = 0; fd <= STDERR_FILENO; fd++)
		dup2(null, fd);
}

static void tell_user_and_log(void *context, const struct op_error *warning)
{
	const struct opd_log *log = context;

	op_error_print(stderr, PROGRAM, warning);
	log->warnings.receive(log->warnings.context, warning);
}

static struct op_error *record(const struct daemon *daemon,
			       struct opd_opener *opener, int signal_fd,
			       struct opd_log *log)
{
	const struct op_warnings user = { tell_user_and_log, log };
	const struct opd_recorder_config config = {
		.settings = &daemon->options->settings,
		.target = daemon->options->target,
		.durable = true,
		.lasting = true,
		.verbose = daemon->options->verbose,
		.log = log,
		.user = &user,
	};
	OP_AUTO(opd_recorder_close) struct opd_recorder *recorder = NULL;
	OP_TRY(opd_recorder_open(opener, &config, &recorder));

	opd_log_line(log, PROGRAM " " PACKAGE_VERSION " started, pid %d",
		     daemon->pid);
	leave_terminal();
	if (!opd_opener_ready(opener))
		return op_error_new(0, NULL, "the daemon's starter has gone");

	const struct opd_service service = { .recorder = recorder,
					     .config = &config,
					     .listen_fd = daemon->listen_fd,
					     .signal_fd = signal_fd,
					     .pid = daemon->pid,
					     .owner = daemon->owner };
	OP_TRY(opd_service_run(&service));
	opd_log_line(log, PROGRAM " stopped");
	return NULL;
}

static int work(void *context, struct opd_opener *opener, int signal_fd)
{
	struct daemon *daemon = context;
	OP_AUTO(opd_log_close) struct opd_log log = { 0 };

	op_close(&daemon->ready_fd);
	struct op_error *err =
		opd_log_open(&log, opd_opener_dir(opener), OP_DAEMON_LOG);
	if (!err) {
		err = record(daemon, opener, signal_fd, &log);
		if (err)
			log.warnings.receive(log.warnings.context, err);
	}
	return op_error_exit_status(PROGRAM, err);
}

static bool on_ready(void *context)
{
	struct daemon *daemon = context;

	leave_terminal();
	(void)!op_write_all(daemon->ready_fd, "", 1);
	op_close(&daemon->ready_fd);
	return true;
}

static void on_signal(void *context, const struct signalfd_siginfo *info,
		      pid_t worker)
{
	(void)context;
	if (info->ssi_signo == SIGHUP)
		kill(worker, SIGHUP);
	else if (info->ssi_signo == SIGTERM || info->ssi_signo == SIGINT)
		kill(worker, SIGTERM);
}

static struct op_error *serve_locked(struct daemon *daemon, int *status)
{
	const struct opd_split split = { .session_dir = daemon->dir,
					 .grant = opd_grant_for(
						 &daemon->options->settings),
					 .context = daemon,
					 .work = work,
					 .ready = on_ready,
					 .signal = on_signal };

	OP_TRY(op_control_listen(daemon->dir, &daemon->listen_fd));
	struct op_error *err = opd_split_run(&split, status);
	OP_AUTO(free)
	char *socket = op_format("%s/" OP_CONTROL_SOCKET, daemon->dir);
	if (socket)
		unlink(socket);
	return err;
}

static struct op_error *prepare_dir(const struct opd_options *options,
				    const char *dir)
{
	/* Any local user may read a system session, whatever root's umask is.
	 */
	if (!options->target)
		umask(022);
	OP_TRY(op_session_dir_create(dir));
	if (!options->settings.private)
		return NULL;
	umask(077);
	return op_session_dir_set_private(dir, true);
}

static struct op_error *serve(struct daemon *daemon, int *status)
{
	const char *dir = daemon->options->settings.session_dir;

	if (!dir)
		dir = geteuid() ? OP_LOCAL_SESSION_DIR : OP_SYSTEM_SESSION_DIR;
	OP_TRY(prepare_dir(daemon->options, dir));
	daemon->dir = realpath(dir, NULL);
	if (!daemon->dir || chdir("/") < 0)
		return op_error_new(errno, NULL, "cannot find %s", dir);

	int lock;
	OP_TRY(op_session_lock(daemon->dir, &lock));
	struct op_error *err = serve_locked(daemon, status);
	op_session_unlock(daemon->dir, lock);
	return err;
}

static int run_daemon(const struct opd_options *options, int ready_fd)
{
	struct daemon daemon = { .options = options,
				 .ready_fd = ready_fd,
				 .pid = getpid(),
				 .owner = geteuid() };
	int status = EXIT_FAILURE;

	setsid();
	signal(SIGXFSZ, SIG_IGN); /* an error says more */
	op_error_exit_status(PROGRAM, serve(&daemon, &status));
	free(daemon.dir);
	return status;
}

/* Returns in the daemon when it ends, and in this process once it is ready. */
static int detach(const struct opd_options *options)
{
	int ready[2];

	/* Whoever waits for one of our descriptors to close would wait long. */
	close_range(STDERR_FILENO + 1, UINT_MAX, 0);
	op_reserve_standard_fds();

	pid_t child = pipe2(ready, O_CLOEXEC) < 0 ? -1 : fork();
	if (child < 0)
		return op_error_exit_status(
			PROGRAM, op_error_new(errno, NULL, "cannot detach"));
	close(ready[child ? 1 : 0]);
	if (!child)
		return run_daemon(options, ready[1]);

	char byte;
	return TEMP_FAILURE_RETRY(read(ready[0], &byte, 1)) == 1 ?
		       EXIT_SUCCESS :
		       EXIT_FAILURE;
}

int main(int argc, const char **argv)
{
	OP_AUTO(opd_options_release) struct opd_options options = { 0 };
	struct op_error *err = opd_options_parse(argc, argv, stdout, &options);

	if (err || options.answered)
		return op_error_exit_status(PROGRAM, err);
	return detach(&options);
}
