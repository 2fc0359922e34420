/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "daemon/operf/record.h"

#include <errno.h>
#include <poll.h>
#include <sys/timerfd.h>

#include "daemon/recorder.h"
#include "libop/layout.h"
#include "libutil/clock.h"
#include "libutil/progress.h"
#include "libutil/text.h"

/* How often to ask whether anything is left of --pid. */
#define CHECK_NS (250 * OP_NS_PER_MS)

static const char *why_no_samples(const struct operf_options *options)
{
	if (options->settings.events.count)
		return "no event reached its count, so there are no samples; give a smaller one, as in --events=NAME:COUNT";
	/* The kernel takes its events away from such a program at the exec. */
	if (options->command)
		return "there are no samples: the command used next to no CPU time, or it is set-id or unreadable; for the latter, record as root with --system-wide";
	return "there are no samples, since nothing ran; record while it is at work";
}

static struct op_error *print_summary(const struct operf_job *job,
				      struct opd_recorder *recorder)
{
	struct opd_status status = opd_recorder_status(recorder);
	OP_AUTO(free) char *ledger = odb_ledger_describe(&status.ledger);
	OP_AUTO(free) char *dir = op_shell_quote(job->dir);
	OP_AUTO(free) char *stacks = odb_ledger_describe_stacks(&status.ledger);
	if (!ledger || !dir || !stacks)
		return op_error_nomem();

	bool explained = status.saw_load && job->options->settings.events.count;
	if (!status.ledger.taken && !explained)
		fprintf(stderr, OPERF_PROGRAM ": %s\n",
			why_no_samples(job->options));

	bool named = job->options->settings.session_dir;
	fprintf(stderr, "Profiling done. Samples: %s.", ledger);
	if (odb_ledger_cut(&status.ledger))
		fprintf(stderr, " Stacks: %s.", stacks);
	fprintf(stderr, " To see them: opreport %s%s%s\n",
		status.ledger.stacks ? "--tree" : "-l",
		named ? " --session-dir=" : "", named ? dir : "");
	return NULL;
}

static void set_alarm(int timer_fd, uint64_t time_ns)
{
	const struct itimerspec when = {
		.it_value = { (time_t)(time_ns / OP_NS_PER_S),
			      (long)(time_ns % OP_NS_PER_S) }
	};

	timerfd_settime(timer_fd, TFD_TIMER_ABSTIME, &when, NULL);
}

static struct op_error *await_end(const struct operf_options *options,
				  struct opd_recorder *recorder, int signal_fd,
				  int timer_fd)
{
	struct pollfd waits[2 + OPD_RECORDER_WAITS] = {
		{ .fd = signal_fd, .events = POLLIN },
		{ .fd = timer_fd, .events = POLLIN }
	};
	uint64_t now_ns = op_monotonic_ns();
	uint64_t end_ns = options->duration_ns ? now_ns + options->duration_ns :
						 INT64_MAX;

	for (; now_ns < end_ns && !waits[0].revents;
	     now_ns = op_monotonic_ns()) {
		if (options->pid && opd_recorder_target_is_gone(recorder))
			break;
		set_alarm(timer_fd, options->pid ?
					    OP_MIN(end_ns, now_ns + CHECK_NS) :
					    end_ns);
		OP_TRY(opd_recorder_wait(recorder, waits, 2));
	}
	return NULL;
}

/*
 * To be ready is to have the sessions moved, and a command let go. So a command
 * is watched before that, and any other session is opened after it.
 */
static struct op_error *begin(const struct operf_options *options,
			      struct opd_opener *opener,
			      struct opd_recorder *recorder, bool *begun)
{
	if (!options->command && !opd_opener_ready(opener))
		return NULL;
	OP_TRY(opd_recorder_start(recorder));
	if (!options->command)
		fprintf(stderr,
			OPERF_PROGRAM
			": Press Ctl-c or 'kill -SIGINT %d' to stop profiling\n",
			getppid());
	fputs(OPERF_PROGRAM ": Profiler started\n", stderr);
	*begun = !options->command || opd_opener_ready(opener);
	return NULL;
}

struct op_error *operf_record(const struct operf_job *job,
			      struct opd_opener *opener, int signal_fd)
{
	const struct operf_options *options = job->options;
	OP_AUTO(opd_log_close) struct opd_log log = { 0 };
	OP_TRY(opd_log_open(&log, opd_opener_dir(opener), OP_OPERF_LOG));

	OP_AUTO(close)
	int timer_fd = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
	if (timer_fd < 0)
		return op_error_new(errno, "raise 'ulimit -n'",
				    "cannot make a timer");

	const struct op_warnings user = op_warnings_to_stderr(OPERF_PROGRAM);
	const struct opd_recorder_config config = {
		.settings = &options->settings,
		.target = job->target,
		.cgroup_fd = job->cgroup_fd,
		.start_on_exec = options->command,
		.verbose = options->verbose,
		.log = &log,
		.user = &user,
	};
	OP_AUTO(opd_recorder_close) struct opd_recorder *recorder = NULL;
	bool begun = false;
	OP_TRY(opd_recorder_open(opener, &config, &recorder));
	OP_TRY(begin(options, opener, recorder, &begun));
	if (!begun)
		return NULL;

	op_vec_for_each(label, &options->labels)
		OP_TRY(opd_recorder_label(recorder, *label));
	OP_TRY(await_end(options, recorder, signal_fd, timer_fd));
	op_progress_stage("storing samples and images");
	op_progress_begin(OPERF_PROGRAM);
	OP_TRY(opd_recorder_stop(recorder));
	return print_summary(job, recorder);
}
