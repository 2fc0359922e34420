/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/watch/watch.h"

#include <errno.h>
#include <locale.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include "libutil/clock.h"
#include "libutil/file.h"
#include "pp/watch/screen.h"

/* Refreshes come later than asked if they would take more of a CPU than this.
 */
#define CPU_PERCENT_MAX 20
/* More than any screen holds. */
#define SHOWN_BYTES_MAX (1 << 20)

enum stream {
	REPORT,
	NOTES,
	STREAMS
};

struct watcher {
	const struct pp_watch *watch;
	struct pp_refresh next;
	bool on_screen;
	struct pp_screen screen;
	int signals;
	pid_t child; /* 0 between refreshes */
	uint64_t began_ms, due_ms;
	int captures[STREAMS]; /* on a screen, what the child writes */
	char *shown[STREAMS];
	bool ended, failed;
	int fatal_signal;
};

static uint64_t now_ms(void)
{
	return op_monotonic_ns() / OP_NS_PER_MS;
}

static int take_signals(bool on_screen)
{
	struct sigaction hangup;
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGCHLD);
	sigaddset(&set, SIGINT);
	if (on_screen) {
		static const int more[] = { SIGTERM, SIGQUIT, SIGTSTP,
					    SIGCONT, SIGTTOU, SIGWINCH };

		for (size_t i = 0; i < OP_COUNT(more); i++)
			sigaddset(&set, more[i]);
		if (sigaction(SIGHUP, NULL, &hangup) == 0 &&
		    hangup.sa_handler != SIG_IGN)
			sigaddset(&set, SIGHUP);
	}
	signal(SIGCHLD, SIG_DFL);
	sigprocmask(SIG_BLOCK, &set, NULL);
	return signalfd(-1, &set, SFD_CLOEXEC);
}

static _Noreturn void be_child(const struct watcher *w, pid_t parent)
{
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (getppid() != parent)
		_exit(PP_REFRESH_FAILED);
	for (int i = 0; w->on_screen && i < STREAMS; i++)
		dup2(w->captures[i],
		     i == REPORT ? STDOUT_FILENO : STDERR_FILENO);
	_exit(w->watch->refresh(w->watch->context, &w->next));
}

static struct op_error *begin_refresh(struct watcher *w)
{
	for (int i = 0; w->on_screen && i < STREAMS; i++) {
		op_close(&w->captures[i]);
		w->captures[i] = memfd_create("refresh", MFD_CLOEXEC);
		if (w->captures[i] < 0)
			return op_error_new(errno, "raise ulimit -n",
					    "cannot hold a report");
	}
	w->next.columns = w->on_screen ? pp_screen_columns() : 0;
	w->began_ms = now_ms();

	pid_t parent = getpid(), child = fork();
	if (child < 0)
		return op_error_new(errno, "raise ulimit -u, or free memory",
				    "cannot start a process to make a report");
	if (!child)
		be_child(w, parent);
	w->child = child;
	return NULL;
}

/* Each time anew, since no signal tells a running job that it is in front. */
static bool draw(struct watcher *w)
{
	if (!w->on_screen || !pp_screen_enter(&w->screen))
		return false;
	if (w->shown[NOTES])
		pp_screen_draw(w->shown[REPORT], w->shown[NOTES]);
	return true;
}

static struct op_error *read_captures(struct watcher *w)
{
	for (int i = 0; w->on_screen && i < STREAMS; i++) {
		off_t size = lseek(w->captures[i], 0, SEEK_END);

		size = OP_MIN(OP_MAX(size, 0), SHOWN_BYTES_MAX);
		free(w->shown[i]);
		w->shown[i] = calloc(1, size + 1);
		if (!w->shown[i])
			return op_error_nomem();
		if (pread(w->captures[i], w->shown[i], size, 0) < 0)
			return op_error_new(errno, NULL,
					    "cannot read a report back");
	}
	return NULL;
}

static void plan_next(struct watcher *w, const struct rusage *used)
{
	uint64_t cpu_ms =
		1000 * (used->ru_utime.tv_sec + used->ru_stime.tv_sec) +
		(used->ru_utime.tv_usec + used->ru_stime.tv_usec) / 1000;

	w->next.last_ms =
		OP_MAX(w->watch->period_ms, cpu_ms * 100 / CPU_PERCENT_MAX);
	w->due_ms = w->began_ms + w->next.last_ms;
}

static struct op_error *end_refresh(struct watcher *w)
{
	struct rusage used;
	int how;

	if (!w->child || wait4(w->child, &how, WNOHANG, &used) <= 0)
		return NULL;
	w->child = 0;
	if (WIFSIGNALED(how)) {
		w->ended = true;
		return WTERMSIG(how) == SIGPIPE ?
			       NULL :
			       op_error_new(0, "try it without --watch",
					    "a report died: %s",
					    strsignal(WTERMSIG(how)));
	}
	w->failed = WEXITSTATUS(how) == PP_REFRESH_FAILED;
	w->ended |= w->failed;
	w->next.has_reported |= WEXITSTATUS(how) == PP_REFRESH_REPORTED;
	plan_next(w, &used);
	OP_TRY(read_captures(w));
	draw(w);
	return NULL;
}

/* Do what @number would have done, had it not been blocked. */
static void give_way(int number)
{
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, number);
	raise(number);
	sigprocmask(SIG_UNBLOCK, &set, NULL);
	sigprocmask(SIG_BLOCK, &set, NULL);
}

static struct op_error *take_signal(struct watcher *w)
{
	struct signalfd_siginfo info;

	if (read(w->signals, &info, sizeof(info)) < 0)
		return op_error_new(errno, NULL, "cannot read a signal");
	switch (info.ssi_signo) {
	case SIGCHLD:
		return end_refresh(w);
	case SIGTSTP:
		pp_screen_leave(&w->screen);
		give_way(SIGTSTP);
		/* fall through */
	case SIGWINCH:
		draw(w);
		break;
	case SIGCONT:
		if (!draw(w)) /* after bg, the screen is the shell's */
			give_way(SIGTTOU);
		break;
	case SIGTTOU:
		break;
	default:
		w->ended = true;
		w->fatal_signal = info.ssi_signo == SIGINT ? 0 : info.ssi_signo;
	}
	return NULL;
}

static void take_key(struct watcher *w)
{
	char key;

	w->ended |= read(STDIN_FILENO, &key, 1) <= 0 || key == 'q' ||
		    key == 'Q';
}

static struct op_error *turn(struct watcher *w)
{
	uint64_t now = now_ms();
	/* A pipe without a reader is an error on it, which needs no asking. */
	struct pollfd waits[] = {
		{ .fd = w->signals, .events = POLLIN },
		{ .fd = w->screen.has_keys ? STDIN_FILENO : -1,
		  .events = POLLIN },
		{ .fd = STDOUT_FILENO },
	};

	if (!w->child && now >= w->due_ms)
		OP_TRY(begin_refresh(w));
	if (poll(waits, OP_COUNT(waits),
		 w->child ? -1 : (int)(w->due_ms - now)) < 0)
		return errno == EINTR ?
			       NULL :
			       op_error_new(errno, NULL,
					    "cannot wait for a report");
	if (waits[0].revents)
		return take_signal(w);
	if (waits[1].revents)
		take_key(w);
	w->ended |= waits[2].revents != 0;
	return NULL;
}

static void finish(struct watcher *w)
{
	if (w->child) {
		kill(w->child, SIGKILL);
		waitpid(w->child, NULL, 0);
	}
	pp_screen_leave(&w->screen);
	if (w->failed && w->shown[NOTES])
		fputs(w->shown[NOTES], stderr);
	for (int i = 0; i < STREAMS; i++) {
		op_close(&w->captures[i]);
		free(w->shown[i]);
	}
	op_close(&w->signals);
	if (w->fatal_signal)
		give_way(w->fatal_signal);
}

struct op_error *pp_watch_run(const struct pp_watch *watch, bool *failed)
{
	struct watcher w = { .watch = watch,
			     .next.last_ms = watch->period_ms,
			     .on_screen = !watch->plain && pp_screen_exists(),
			     .captures = { -1, -1 } };
	struct op_error *err = NULL;

	op_reserve_standard_fds();
	w.signals = take_signals(w.on_screen);
	if (w.signals < 0)
		return op_error_new(errno, "raise ulimit -n",
				    "cannot wait for signals");
	/* A frame goes out at once, and a report is whole before the next. */
	setvbuf(stdout, NULL, _IOFBF, 0);
	if (w.on_screen) {
		setlocale(LC_CTYPE, "");
		pp_screen_enter(&w.screen);
	}
	while (!err && !w.ended)
		err = turn(&w);
	finish(&w);
	*failed = w.failed;
	return err;
}
