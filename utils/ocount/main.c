/* SPDX-License-Identifier: GPL-2.0-or-later */
/* ocount: counts the events of a command, of running threads, or of CPUs. */
#include <errno.h>
#include <inttypes.h>
#include <signal.h>

#include "libutil/clock.h"
#include "libutil/command.h"
#include "libutil/file.h"
#include "utils/ocount/report.h"

#define PROGRAM "ocount"
/* How often to look whether the processes or threads are still there. */
#define LOOK_NS (100 * OP_NS_PER_MS)

struct run {
	struct ocount_options *options;
	struct op_command *command; /* NULL if there is none */
	sigset_t signals;
};

static void block_signals(sigset_t *set)
{
	static const int numbers[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT,
				       SIGCHLD };

	sigemptyset(set);
	for (size_t i = 0; i < OP_COUNT(numbers); i++) {
		struct sigaction action = { 0 };

		sigaction(numbers[i], NULL, &action);
		if (numbers[i] != SIGHUP || action.sa_handler != SIG_IGN)
			sigaddset(set, numbers[i]); /* but obey nohup */
	}
	sigprocmask(SIG_BLOCK, set, NULL);
	signal(SIGCHLD, SIG_DFL); /* else the exit status could be lost */
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
}

/*
 * Wait up to @ns for a signal, and tell whether the run is over. A command
 * decides for itself what one means; the terminal's it has already.
 */
static bool is_over(const struct run *run, uint64_t ns)
{
	struct timespec limit = { .tv_nsec = (long)OP_MIN(ns, LOOK_NS) };
	siginfo_t info;
	int number = sigtimedwait(&run->signals, &info, &limit);
	bool told = number > 0 && number != SIGCHLD;

	if (!run->command)
		return told || ocount_target_ended(&run->options->target);
	if (op_command_poll(run->command))
		return true;
	if (told && info.si_code != SI_KERNEL)
		kill(run->command->pid, number);
	return false;
}

/* False if the run is over before @deadline_ns. */
static bool lasts_until(const struct run *run, uint64_t deadline_ns)
{
	uint64_t now = op_monotonic_ns();

	do {
		if (is_over(run, deadline_ns - OP_MIN(now, deadline_ns)))
			return false;
		now = op_monotonic_ns();
	} while (now < deadline_ns);
	return true;
}

/* Intervals keep to their beat, and skip those that were missed. */
static uint64_t next_report_ns(uint64_t start_ns, uint64_t interval_ns)
{
	uint64_t now = op_monotonic_ns();

	return interval_ns ?
		       now + interval_ns - (now - start_ns) % interval_ns :
		       UINT64_MAX;
}

static struct op_error *watch(const struct run *run,
			      struct ocount_counters *counters, FILE *out)
{
	const struct ocount_options *options = run->options;
	const char *file = options->output_file;
	uint64_t start = op_monotonic_ns(), reports = 0;

	if (run->command)
		OP_TRY(op_command_exec(run->command));
	else if (!options->intervals)
		fprintf(stderr,
			PROGRAM
			": Press Ctl-c or 'kill -SIGINT %d' to stop counting\n",
			getpid());
	for (bool more = true; more;) {
		more = lasts_until(run,
				   next_report_ns(start, options->interval_ns));
		OP_TRY(ocount_counters_read(counters));
		OP_TRY(ocount_report(out, options, counters,
				     op_monotonic_ns() - start));
		OP_TRY(op_output_flush(out, file ? file : "standard output"));
		more = more && !ferror(out) && ++reports != options->intervals;
	}
	return NULL;
}

static void describe(const struct ocount_event *each)
{
	const struct op_event *event = &each->event;

	for (size_t i = 0; i < event->counter_count; i++)
		fprintf(stderr,
			PROGRAM ": %s is type %" PRIu32 ", config 0x%" PRIx64
				", kernel %d, user %d\n",
			each->label, event->counters[i].type,
			event->counters[i].config, event->kernel, event->user);
}

static struct op_error *count(const struct run *run)
{
	struct ocount_options *options = run->options;
	const struct op_warnings user = op_warnings_to_stderr(PROGRAM);
	OP_AUTO(op_vec_release) ocount_events events = { 0 };
	OP_AUTO(ocount_counters_close)
	struct ocount_counters counters = { .target = &options->target,
					    .events = &events,
					    .warnings = &user };

	if (run->command &&
	    !op_vec_push(&options->target.ids, run->command->pid))
		return op_error_nomem();
	OP_TRY(ocount_target_check(&options->target));
	OP_TRY(ocount_events_choose(&options->events, &options->target, &user,
				    &events));
	if (options->verbose)
		op_vec_for_each(event, &events)
			describe(event);
	OP_TRY(ocount_counters_open(&counters));
	if (!options->output_file)
		return watch(run, &counters, stdout);

	OP_AUTO(fclose) FILE *out = fopen(options->output_file, "we");
	if (!out)
		return op_error_new(errno, "give another --output-file",
				    "cannot write %s", options->output_file);
	return watch(run, &counters, out);
}

static int count_command(struct ocount_options *options)
{
	struct op_command command = { 0 };
	struct run run = { .options = options, .command = &command };
	struct op_error *err =
		op_command_fork(options->target.command, &command);
	if (err)
		return op_error_exit_status(PROGRAM, err);

	block_signals(&run.signals);
	int ours = op_error_exit_status(PROGRAM, count(&run));

	/* One that was never let go now exits; any other runs to its end. */
	op_close(&command.fd);
	lasts_until(&run, UINT64_MAX);

	int status = op_command_imitate(&command);
	return status ? status : ours;
}

int main(int argc, char **argv)
{
	OP_AUTO(ocount_options_release) struct ocount_options options = { 0 };
	struct op_error *err =
		ocount_options_parse(argc, argv, stdout, &options);
	if (err || options.answered)
		return op_error_exit_status(PROGRAM, err);

	op_reserve_standard_fds();
	if (options.target.command)
		return count_command(&options);

	struct run run = { .options = &options };
	block_signals(&run.signals);
	return op_error_exit_status(PROGRAM, count(&run));
}
