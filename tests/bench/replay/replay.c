// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * replay TAPE SAMPLES CPUS THREADS COPIES --pid=PID --session-dir=DIR
 * [OPTION]... The daemon's recorder, with oprofiled's options, on a device that
 * plays a tape over and over (see struct machine), or once if SAMPLES is 0. It
 * prints the samples, its CPU time for them in ns, its peak memory in KB, and
 * how many stacks were stored short.
 */
#include <err.h>
#include <inttypes.h>
#include <signal.h>
#include <string.h>

#include "daemon/options.h"
#include "daemon/privilege/split.h"
#include "daemon/recorder-state.h"
#include "libop/layout.h"
#include "libop/session.h"
#include "libutil/clock.h"
#include "libutil/file.h"
#include "libutil/text.h"
#include "tests/bench/replay/device.h"

#define PROGRAM "replay"
/* What 256 CPUs take at 1,000 Hz between two drains, and two flushes. */
#define PASS_SAMPLES 25600
#define FLUSH_SAMPLES 1280000

struct replay {
	const char *tape;
	uint64_t samples, cpu_ns;
	struct machine machine;
	struct opd_options options;
};

/* getrusage() would include the shell that came before the exec. */
static long peak_kb(pid_t pid)
{
	OP_AUTO(free) char *path = op_format("/proc/%d/status", pid);
	OP_AUTO(free) char *text = NULL;

	op_error_free(path ? op_file_read(path, 65536, &text, NULL) : NULL);

	const char *line = text ? strstr(text, "VmHWM:") : NULL;
	if (!line)
		errx(1, "cannot read the memory of process %d", pid);
	return strtol(line + strlen("VmHWM:"), NULL, 10);
}

static struct op_error *play(struct replay *replay,
			     struct opd_recorder *recorder)
{
	for (uint64_t left = replay->samples; left;) {
		left -= device_fill(OP_MIN(left, PASS_SAMPLES));

		uint64_t began_ns = op_clock_ns(CLOCK_THREAD_CPUTIME_ID);
		opd_recorder_status(recorder); /* which drains */
		if (!left)
			OP_TRY(opd_recorder_stop(recorder));
		else if (recorder->ledger.taken >= FLUSH_SAMPLES ||
			 opd_counts_are_crowded(recorder->pipeline.counts))
			OP_TRY(opd_recorder_flush(recorder));
		replay->cpu_ns +=
			op_clock_ns(CLOCK_THREAD_CPUTIME_ID) - began_ns;
	}
	return NULL;
}

static struct op_error *record(struct replay *replay, struct opd_opener *opener)
{
	OP_AUTO(opd_log_close) struct opd_log log = { 0 };
	const struct opd_recorder_config config = {
		.settings = &replay->options.settings,
		.durable = true,
		.log = &log,
		.user = &log.warnings,
	};
	OP_AUTO(opd_recorder_close) struct opd_recorder *recorder = NULL;
	uint64_t on_tape = device_load(replay->tape, &replay->machine);

	replay->samples = replay->samples ?: on_tape;
	OP_TRY(opd_log_open(&log, opd_opener_dir(opener), OP_DAEMON_LOG));
	OP_TRY(opd_recorder_open(opener, &config, &recorder));
	OP_TRY(opd_recorder_start(recorder));
	OP_TRY(play(replay, recorder));

	const struct odb_ledger ledger = opd_recorder_status(recorder).ledger;
	if (ledger.stored != replay->samples)
		return op_error_new(0, NULL,
				    "stored %" PRIu64 " of %" PRIu64 " samples",
				    ledger.stored, replay->samples);
	printf("%" PRIu64 " %" PRIu64 " %ld %" PRIu64 "\n", replay->samples,
	       replay->cpu_ns,
	       peak_kb(getppid()) + peak_kb(getpid()) -
		       (long)(device_bytes() / 1024),
	       odb_ledger_cut(&ledger));
	fflush(stdout);
	return NULL;
}

static int work(void *context, struct opd_opener *opener, int signal_fd)
{
	(void)signal_fd;
	return op_error_exit_status(PROGRAM, record(context, opener));
}

static void on_signal(void *context, const struct signalfd_siginfo *info,
		      pid_t worker)
{
	(void)context, (void)info;
	kill(worker, SIGKILL);
}

static struct op_error *run(struct replay *replay, int *status)
{
	struct op_settings *settings = &replay->options.settings;
	const struct opd_split split = { .session_dir = settings->session_dir,
					 .grant = opd_grant_for(settings),
					 .context = replay,
					 .work = work,
					 .signal = on_signal };

	replay->machine.process = replay->options.target;
	if (!replay->machine.process || !settings->session_dir ||
	    !replay->machine.cpus || !replay->machine.copies)
		return op_error_new(
			0, NULL, "give CPUS, COPIES, --pid and --session-dir");
	settings->collector = OP_COLLECTOR_MODULE;
	OP_TRY(op_session_dir_create(settings->session_dir));
	return opd_split_run(&split, status);
}

int main(int argc, const char **argv)
{
	if (argc < 6)
		errx(1, "usage: " PROGRAM
			" TAPE SAMPLES CPUS THREADS COPIES OPTION...");

	struct replay replay = {
		.tape = argv[1],
		.samples = strtoull(argv[2], NULL, 10),
		.machine = { .cpus = strtoul(argv[3], NULL, 10),
			     .threads = strtoul(argv[4], NULL, 10),
			     .copies = strtoul(argv[5], NULL, 10) },
	};
	int status = EXIT_FAILURE;
	op_error_exit_status(
		PROGRAM,
		opd_options_parse(argc - 5, argv + 5, stdout, &replay.options) ?:
			run(&replay, &status));
	opd_options_release(&replay.options);
	return status;
}
