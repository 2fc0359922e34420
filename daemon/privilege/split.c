/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "daemon/privilege/split.h"

#include <errno.h>
#include <grp.h>
#include <linux/capability.h>
#include <poll.h>
#include <pwd.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "daemon/privilege/broker.h"

/* An account of its own, if there is one, keeps other daemons' signals away. */
#define WORKER_ACCOUNT "_oprofile"
#define NOBODY 65534

static const int handled[] = { SIGHUP,	SIGINT,	 SIGQUIT, SIGTERM,
			       SIGUSR1, SIGUSR2, SIGCHLD };

int opd_split_signals(void)
{
	sigset_t set;

	sigemptyset(&set);
	for (size_t i = 0; i < OP_COUNT(handled); i++)
		sigaddset(&set, handled[i]);
	sigprocmask(SIG_BLOCK, &set, NULL);
	signal(SIGCHLD,
	       SIG_DFL); /* were it ignored, none could be waited for */
	signal(SIGPIPE, SIG_IGN);
	return signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
}

static int run_worker(const struct opd_split *split, int socket, pid_t broker)
{
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (getppid() != broker)
		return EXIT_FAILURE;
	setsid(); /* the terminal is not its to control, nor to be hit by */

	sigset_t set;
	sigemptyset(&set);
	sigaddset(&set, SIGTERM);
	sigaddset(&set, SIGHUP);
	OP_AUTO(close)
	int signals = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
	OP_AUTO(opd_opener_free)
	struct opd_opener *opener = opd_opener_new(socket, split->session_dir);
	if (signals < 0 || !opener)
		abort();
	return split->work(split->context, opener, signals);
}

static void serve(const struct opd_split *split,
		  const struct opd_broker *broker, int signals, pid_t worker)
{
	struct pollfd waits[] = { { .fd = broker->fd, .events = POLLIN },
				  { .fd = signals, .events = POLLIN } };

	while (TEMP_FAILURE_RETRY(poll(waits, OP_COUNT(waits), -1)) > 0) {
		struct signalfd_siginfo info;

		if (waits[1].revents && read(signals, &info, sizeof(info)) > 0)
			split->signal(split->context, &info, worker);
		if (waits[0].revents && !opd_broker_serve(broker))
			return;
	}
	kill(worker, SIGKILL);
}

static struct op_error *reap(pid_t worker, int *status)
{
	int how;

	if (TEMP_FAILURE_RETRY(waitpid(worker, &how, 0)) < 0)
		return op_error_new(errno, NULL, "cannot wait for the worker");
	if (WIFSIGNALED(how))
		return op_error_new(0,
				    "the session is whole up to its last flush",
				    "the recorder's worker process died: %s",
				    strsignal(WTERMSIG(how)));
	*status = WEXITSTATUS(how);
	return NULL;
}

struct op_error *opd_split_run(const struct opd_split *split, int *status)
{
	OP_AUTO(op_dir_close) struct op_dir *dir = NULL;
	OP_TRY(op_dir_open(split->session_dir, &dir));

	int pair[2];
	OP_AUTO(close) int signals = opd_split_signals();
	if (signals < 0 ||
	    socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, pair) < 0)
		return op_error_new(errno, NULL, "cannot start the worker");

	OP_AUTO(close) int ours = pair[0];
	OP_AUTO(close) int theirs = pair[1];
	pid_t self = getpid(), worker = fork();
	if (worker < 0)
		return op_error_new(errno, NULL, "cannot start the worker");
	if (worker == 0) {
		op_close(&ours);
		op_close(&signals);
		op_dir_close(OP_MOVE(dir));
		_exit(run_worker(split, theirs, self));
	}
	op_close(&theirs);

	struct opd_known_runtimes runtimes = { 0 };
	const struct opd_broker broker = { .fd = ours,
					   .grant = split->grant,
					   .runtimes = &runtimes,
					   .dir = dir,
					   .ready = split->ready,
					   .context = split->context };
	serve(split, &broker, signals, worker);
	return reap(worker, status);
}

static int leave_root(void)
{
	const struct passwd *account = getpwnam(WORKER_ACCOUNT);
	uid_t uid = account && account->pw_uid ? account->pw_uid : NOBODY;
	gid_t gid = account && account->pw_gid ? account->pw_gid : NOBODY;

	/* A user namespace may forbid this, and then has no groups to drop. */
	if (setgroups(0, NULL) < 0 && errno != EPERM)
		return -1;
	/* Whatever fs.suid_dumpable says, that user may not look inside. */
	if (setresgid(gid, gid, gid) == 0 && setresuid(uid, uid, uid) == 0)
		return prctl(PR_SET_DUMPABLE, 0);
	/* A namespace that maps only root: that root is an ordinary user. */
	return errno == EINVAL ? 0 : -1;
}

struct op_error *opd_drop_privilege(void)
{
	struct __user_cap_header_struct header = {
		.version = _LINUX_CAPABILITY_VERSION_3
	};
	struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = { 0 };
	pid_t broker = getppid();

	if ((geteuid() == 0 && leave_root() < 0) ||
	    syscall(SYS_capset, &header, none) < 0 ||
	    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0 || chdir("/") < 0)
		return op_error_new(
			errno, "root needs CAP_SETUID and CAP_SETGID to record",
			"cannot give up privilege");

	/* A change of user has cleared this. */
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (getppid() != broker)
		return op_error_new(0, NULL, "the recorder was killed");
	return NULL;
}
