/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Runs a recorder that is open: drains, flushes and commits on time. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <string.h>

#include "daemon/jit/jit.h"
#include "daemon/recorder-state.h"
#include "libdb/notes.h"
#include "libdb/queue.h"
#include "libop/layout.h"
#include "libutil/clock.h"

#define FLUSH_PERIOD_NS (5 * OP_NS_PER_S)
#define EAGER_DRAIN_MS 50
/* How often to look for new processes where no exec wakes the recorder. */
#define BIRTHS_DRAIN_MS 15
#define CALM_DRAIN_MS 100
#define COPY_WAIT_NS (20 * OP_NS_PER_MS)

static struct opd_stacks *stacks_of(const struct opd_recorder *recorder)
{
	return opd_counts_stacks(recorder->pipeline.counts);
}

/* Else they begin at the first sample, which a wait may have begun before. */
static void begin_spans(const struct opd_recorder *recorder)
{
	stacks_of(recorder)->began_ns =
		recorder->config->settings->off_cpu ? op_monotonic_ns() : 0;
}

static struct op_error *open_session(struct opd_recorder *recorder)
{
	if (recorder->writer)
		return NULL;
	return odb_writer_open(opd_opener_dir(recorder->pipeline.opener),
			       OP_CURRENT_SESSION,
			       recorder->config->durable ? ODB_DURABLE : 0,
			       &recorder->writer);
}

static void keep_reserve(struct opd_recorder *recorder)
{
	if (recorder->config->lasting && !recorder->reserved)
		recorder->reserved = opd_reserve_take(
			opd_opener_dir(recorder->pipeline.opener));
}

static void set_busy(const struct opd_recorder *recorder, bool busy)
{
	if (recorder->collector->ops->busy)
		recorder->collector->ops->busy(recorder->collector, busy);
}

struct op_error *opd_recorder_start(struct opd_recorder *recorder)
{
	const struct opd_recorder_config *config = recorder->config;
	struct opd_collector *collector = recorder->collector;
	if (recorder->running)
		return NULL;

	/* A command that waits to exec must not wait for these too. */
	if (!config->start_on_exec) {
		OP_TRY(open_session(recorder));
		keep_reserve(recorder);
		if (opd_recorder_samples_kernel(recorder))
			opd_kernel_prepare(
				recorder->pipeline.kernel,
				op_settings_stack_depth(config->settings));
	}

	recorder->interval = opd_machine_interval(&recorder->machine);
	recorder->interval.target = config->target;
	recorder->interval.collector = collector->ops->name;
	recorder->interval.start_ms = recorder->interval.end_ms = op_wall_ms();
	if (!config->start_on_exec)
		OP_TRY(collector->ops->start(collector));
	set_busy(recorder, true);
	begin_spans(recorder);
	opd_idleness_begin(&recorder->idleness,
			   config->settings->off_cpu ? 0 : config->target);
	opd_health_update(&recorder->health, true);
	opd_usage_restart(&recorder->usage, recorder->ledger.taken);
	opd_jit_alert(recorder->pipeline.jit);
	recorder->running = recorder->started = recorder->unsaved = true;
	recorder->flush_due_ns = op_monotonic_ns() + FLUSH_PERIOD_NS;
	opd_log_line(config->log,
		     "sampling started: %s collector, %" PRIu64 " Hz",
		     collector->ops->name, config->settings->frequency_hz);
	return NULL;
}

static struct op_error *drain(struct opd_recorder *recorder, bool settle)
{
	uint64_t now_ns = op_monotonic_ns();

	opd_kernel_refresh(recorder->pipeline.kernel);
	OP_TRY(recorder->collector->ops->drain(recorder->collector, settle));
	opd_kernel_retire(recorder->pipeline.kernel, now_ns);
	return NULL;
}

/* Commit what is counted, as the span since the last flush. */
static struct op_error *commit(struct opd_recorder *recorder)
{
	struct odb_interval *interval = &recorder->interval;
	uint64_t start_ms = interval->end_ms;
	uint64_t end_ms = recorder->running ? op_wall_ms() :
					      recorder->stopped_ms;

	if (end_ms < start_ms) { /* the clock was set back: a new interval */
		interval->id = 0;
		interval->start_ms = start_ms = end_ms;
	}
	interval->end_ms = end_ms;
	opd_idleness_describe(&recorder->idleness, interval);

	OP_TRY(open_session(recorder));
	op_warn(recorder->failure ? NULL : recorder->pipeline.log,
		opd_kernel_save(recorder->pipeline.kernel));
	OP_TRY(odb_put_interval(recorder->writer, interval));
	OP_TRY(opd_keeper_store(recorder->keeper, recorder->writer));
	OP_TRY(opd_counts_store(recorder->pipeline.counts, recorder->writer,
				recorder->collector->events, start_ms, end_ms));
	return odb_writer_commit(recorder->writer, &recorder->ledger);
}

static void forget_what_is_stored(struct opd_recorder *recorder)
{
	opd_threads_forget_ids(recorder->pipeline.threads);
	opd_stacks_restart(stacks_of(recorder));
	recorder->reserved = false; /* the commit may have outgrown it */
}

static void close_session(struct opd_recorder *recorder)
{
	opd_upkeep_halt(&recorder->upkeep);
	odb_writer_close(OP_MOVE(recorder->writer));
	forget_what_is_stored(recorder);
	opd_idleness_begin(&recorder->idleness, recorder->idleness.root);
	recorder->interval.id = 0;
	recorder->interval.start_ms = recorder->interval.end_ms;
}

static void log_ledger(const struct opd_recorder *recorder, const char *when,
		       const struct odb_ledger *ledger)
{
	OP_AUTO(free) char *text = odb_ledger_describe(ledger);

	if (text)
		opd_log_line(recorder->config->log, "%s: %s", when, text);
}

static void settle_ledger(struct opd_recorder *recorder)
{
	odb_ledger_add(&recorder->health.committed, &recorder->ledger);
	recorder->usage.committed += recorder->ledger.taken;
	recorder->ledger = (struct odb_ledger){ 0 };
}

/* So that reports tell of the losses, even if the disk never has room again. */
static void commit_ledger_alone(struct opd_recorder *recorder)
{
	opd_reserve_release(opd_opener_dir(recorder->pipeline.opener));

	OP_AUTO(op_error_free)
	struct op_error *err =
		open_session(recorder) ?:
			odb_writer_commit(recorder->writer, &recorder->ledger);
	if (!err)
		settle_ledger(recorder);
	keep_reserve(recorder);
}

static struct op_error *commit_or_count_lost(struct opd_recorder *recorder)
{
	struct odb_ledger *ledger = &recorder->ledger;
	struct op_error *err = commit(recorder);

	opd_keeper_committed(recorder->keeper, !err);
	if (!err) {
		if (recorder->config->verbose)
			log_ledger(recorder, "flushed", ledger);
		settle_ledger(recorder);
		keep_reserve(recorder);
		recorder->upkeep.due_ns = 0;
		recorder->unsaved = recorder->running;
		return NULL;
	}
	ledger->lost[ODB_LOSS_WRITE] += ledger->stored;
	ledger->stored = ledger->stacks = 0;
	memset(ledger->cut, 0, sizeof(ledger->cut));
	memset(ledger->without, 0, sizeof(ledger->without));
	opd_stacks_restart(stacks_of(recorder));

	/*
	 * Half of the counts may have been put, or the session be gone. And
	 * while flushes fail, records would pile up in the writer.
	 */
	bool full = err->code == ENOSPC || err->code == EDQUOT;
	if (full || recorder->failure || err->code == ENOMEM ||
	    err->code == ENOENT)
		close_session(recorder);
	if (full)
		commit_ledger_alone(recorder);
	if (err->code == ENOENT && !err->remedy)
		return op_error_advise(
			err,
			"record again, with a --session-dir that nothing removes meanwhile");
	return err;
}

/* The rings must not fill meanwhile. */
static struct op_error *await_copies(struct opd_recorder *recorder)
{
	uint64_t ticket = opd_copier_ticket(recorder->copier);

	while (!opd_copier_wait(recorder->copier, ticket, COPY_WAIT_NS))
		OP_TRY(drain(recorder, false));
	return NULL;
}

static struct op_error *try_flush(struct opd_recorder *recorder,
				  bool with_copies)
{
	recorder->flush_due_ns = op_monotonic_ns() + FLUSH_PERIOD_NS;
	OP_TRY(drain(recorder, true));
	opd_usage_note(&recorder->usage, recorder->ledger.taken);
	opd_keeper_settle(recorder->keeper);
	if (with_copies)
		OP_TRY(await_copies(recorder));
	if (!recorder->held)
		opd_jit_poll(recorder->pipeline.jit, true);
	if (recorder->held || !(recorder->unsaved || recorder->ledger.taken))
		return NULL;

	struct op_error *err = commit_or_count_lost(recorder);
	opd_counts_clear(recorder->pipeline.counts);
	opd_threads_sweep(recorder->pipeline.threads);
	return err;
}

static struct op_error *describe_failure(const struct op_error *err)
{
	return err ? op_error_new(0, err->remedy, "samples are being lost: %s",
				  err->cause) :
		     NULL;
}

/* A full disk gets one line when it fills, and one when it has room again. */
static struct op_error *flush(struct opd_recorder *recorder, bool with_copies)
{
	struct op_error *err = try_flush(recorder, with_copies);
	if (recorder->held && !err)
		return NULL;

	if (err && !recorder->failure)
		op_warn(recorder->pipeline.log, describe_failure(err));
	if (!err && recorder->failure)
		opd_log_line(recorder->config->log, "samples are stored again");
	op_error_free(recorder->failure);
	recorder->failure =
		err ? op_error_new(0, err->remedy, "%s", err->cause) : NULL;
	return err;
}

struct op_error *opd_recorder_flush(struct opd_recorder *recorder)
{
	return flush(recorder, true);
}

struct op_error *opd_recorder_label(struct opd_recorder *recorder,
				    const char *text)
{
	OP_TRY(open_session(recorder));
	return odb_label_commit(recorder->writer, text);
}

struct op_error *opd_recorder_mark(struct opd_recorder *recorder,
				   const char *name)
{
	/* A span with no length would count as after the mark. */
	usleep(1000);
	OP_TRY(flush(recorder, false));
	OP_TRY(open_session(recorder));
	return odb_mark_commit(recorder->writer, name,
			       recorder->running ? recorder->interval.end_ms :
						   op_wall_ms());
}

struct op_error *opd_recorder_queue(struct opd_recorder *recorder,
				    const char *text)
{
	struct odb_queue_change change;

	OP_TRY(odb_queue_change_parse(text, &change));

	bool seals = change.action != ODB_QUEUE_SETTLE;
	if (seals) {
		OP_TRY(opd_recorder_flush(recorder));
		/* It may be merging what must now stay apart. */
		opd_upkeep_halt(&recorder->upkeep);
	}
	OP_TRY(open_session(recorder));

	struct op_error *err = odb_queue_commit(recorder->writer, change);
	if (seals)
		forget_what_is_stored(recorder);
	return err;
}

void opd_recorder_warn(struct opd_recorder *recorder,
		       const struct op_warnings *to)
{
	opd_health_update(&recorder->health, recorder->running);
	opd_health_warn(&recorder->health, recorder->collector,
			&recorder->machine, &recorder->ledger, to);
	op_warn(to, describe_failure(recorder->failure));

	const struct opd_budget budget = opd_copier_budget(recorder->copier);
	op_warn(to, opd_budget_warning(&budget));
}

struct op_error *opd_recorder_stop(struct opd_recorder *recorder)
{
	if (!recorder->running)
		return opd_recorder_flush(recorder);

	OP_TRY(recorder->collector->ops->stop(recorder->collector));
	recorder->running = false;
	recorder->stopped_ms = op_wall_ms();

	struct op_error *err = opd_recorder_flush(recorder);
	struct opd_status status = opd_recorder_status(recorder);
	log_ledger(recorder, "sampling stopped", &status.ledger);
	opd_recorder_warn(recorder, recorder->config->user);
	return err;
}

void opd_recorder_hold(struct opd_recorder *recorder, bool held)
{
	if (held) {
		close_session(recorder);
		begin_spans(recorder);
		recorder->health = (struct opd_health){ 0 };
		opd_health_update(&recorder->health, recorder->running);
	}
	recorder->held = held;
	opd_copier_hold(recorder->copier, held);
	if (!held) {
		opd_copier_sweep(recorder->copier);
		opd_upkeep_remeasure(&recorder->upkeep);
		op_warn(recorder->pipeline.log, await_copies(recorder));
	}
}

static bool session_exists(const struct opd_recorder *recorder)
{
	struct op_dir *dir = opd_opener_dir(recorder->pipeline.opener);
	OP_AUTO(close)
	int fd = dir->open(dir, OP_SAMPLES_DIR "/" OP_CURRENT_SESSION,
			   O_RDONLY | O_DIRECTORY, 0);

	return fd >= 0;
}

static void open_session_if_any(struct opd_recorder *recorder)
{
	if (!recorder->writer && !recorder->held && session_exists(recorder))
		op_error_free(open_session(recorder));
}

struct opd_status opd_recorder_status(struct opd_recorder *recorder)
{
	op_warn(recorder->pipeline.log, drain(recorder, false));
	open_session_if_any(recorder);
	opd_usage_note(&recorder->usage, recorder->ledger.taken);

	struct opd_status status = {
		.collector = recorder->collector->ops->name,
		.events = &recorder->choice,
		.running = recorder->running,
		.started = recorder->started,
		.saw_load = opd_health_saw_load(&recorder->health),
		.ledger = recorder->ledger,
		.usage = &recorder->usage,
	};
	if (recorder->writer)
		odb_ledger_add(&status.ledger,
			       odb_writer_ledger(recorder->writer));
	return status;
}

bool opd_recorder_target_is_gone(struct opd_recorder *recorder)
{
	struct opd_collector *collector = recorder->collector;
	bool gone = collector->ops->target_is_gone(collector);

	op_warn(recorder->pipeline.log, drain(recorder, false));
	return gone;
}

static void keep_up(struct opd_recorder *recorder)
{
	open_session_if_any(recorder);
	if (opd_upkeep_advance(&recorder->upkeep, recorder->writer))
		forget_what_is_stored(recorder);
}

/* Each of these is UINT64_MAX for never. */
static uint64_t flush_due_ns(const struct opd_recorder *recorder)
{
	if (!recorder->held &&
	    opd_counts_are_crowded(recorder->pipeline.counts))
		return 0;
	return recorder->unsaved ? recorder->flush_due_ns : UINT64_MAX;
}

static uint64_t names_due_ns(const struct opd_recorder *recorder)
{
	if (recorder->held)
		return UINT64_MAX;
	return opd_jit_due_ns(recorder->pipeline.jit, recorder->running);
}

static uint64_t look_due_ns(const struct opd_recorder *recorder)
{
	return recorder->running ? opd_idleness_due_ns(&recorder->idleness) :
				   UINT64_MAX;
}

static uint64_t upkeep_due_ns(const struct opd_recorder *recorder)
{
	return recorder->config->lasting && !recorder->held ?
		       recorder->upkeep.due_ns :
		       UINT64_MAX;
}

/* Milliseconds until something is due, for poll(). */
static int time_to_wait(const struct opd_recorder *recorder)
{
	uint64_t now = op_monotonic_ns();
	uint64_t due = OP_MIN(flush_due_ns(recorder), names_due_ns(recorder));

	/* Once there are flushes, a look at idleness waits for the next. */
	if (recorder->idleness.watched_ns < FLUSH_PERIOD_NS)
		due = OP_MIN(due, look_due_ns(recorder));
	due = OP_MIN(due, upkeep_due_ns(recorder));
	if (due == UINT64_MAX)
		return -1;
	return now >= due ? 0 : (int)((due - now - 1) / OP_NS_PER_MS) + 1;
}

static struct op_error *do_what_is_due(struct opd_recorder *recorder,
				       bool samples_wait)
{
	uint64_t now = op_monotonic_ns();

	if (now >= look_due_ns(recorder))
		opd_idleness_look(&recorder->idleness,
				  recorder->pipeline.opener,
				  recorder->health.committed.taken +
					  recorder->ledger.taken,
				  recorder->config->settings->frequency_hz);
	if (now >= upkeep_due_ns(recorder))
		keep_up(recorder);
	if (now >= flush_due_ns(recorder)) {
		op_error_free(flush(recorder, false));
	} else if (now >= names_due_ns(recorder)) {
		OP_TRY(drain(recorder, false));
		opd_jit_poll(recorder->pipeline.jit, false);
	} else if (samples_wait) {
		return drain(recorder, false);
	}
	return NULL;
}

static int time_to_wake(const struct opd_recorder *recorder)
{
	int due_ms = time_to_wait(recorder);

	if (recorder->running && recorder->collector->misses_execs)
		due_ms = OP_MIN(due_ms, opd_threads_are_being_born(
						recorder->pipeline.threads) ?
						BIRTHS_DRAIN_MS :
						CALM_DRAIN_MS);
	return opd_keeper_is_eager(recorder->keeper) ?
		       OP_MIN(due_ms, EAGER_DRAIN_MS) :
		       due_ms;
}

struct op_error *opd_recorder_wait(struct opd_recorder *recorder,
				   struct pollfd *waits, size_t count)
{
	struct pollfd *collector = &waits[count], *kernel = collector + 1;

	/* Not sooner: operf moves the sessions after the start. Upkeep sweeps
	 * for a daemon. */
	if (!recorder->swept && !recorder->config->lasting)
		opd_copier_sweep(recorder->copier);
	recorder->swept = true;

	*collector = (struct pollfd){ .fd = recorder->collector->fd,
				      .events = POLLIN | POLLPRI };
	for (;;) {
		kernel->fd = opd_kernel_fd(recorder->pipeline.kernel);
		kernel->events = POLLIN;
		set_busy(recorder, false);

		int ready = poll(waits, count + OPD_RECORDER_WAITS,
				 time_to_wake(recorder));
		if (ready < 0 && errno == EINTR)
			continue;
		if (ready < 0)
			return op_error_new(errno, NULL,
					    "cannot wait for samples");

		set_busy(recorder, true);

		int ours = (collector->revents != 0) + (kernel->revents != 0);
		OP_TRY(do_what_is_due(recorder, ours || !ready));
		if (ready > ours)
			return NULL;
	}
}
