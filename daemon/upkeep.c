/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "daemon/upkeep.h"

#include <inttypes.h>
#include <malloc.h>
#include <sys/resource.h>

#include "libutil/clock.h"

#define BUSY_PAUSE_NS (10 * OP_NS_PER_MS)
#define IDLE_PAUSE_NS (5 * OP_NS_PER_S)
#define RETRY_PAUSE_NS (30 * OP_NS_PER_S)
/* Saved sessions may be removed at any time, so only a fresh measure drops. */
#define FRESH_NS (2 * OP_NS_PER_S)
#define STALE_NS (600 * OP_NS_PER_S)

static void *run_step(void *step)
{
	pthread_setname_np(pthread_self(), "upkeep");
	/* This needs none of the recorder's precedence. */
	if (getpriority(PRIO_PROCESS, 0) < 0)
		setpriority(PRIO_PROCESS, 0, 0);
	return odb_step_run(step);
}

static void *end_step(void *step)
{
	odb_step_end(step);
	malloc_trim(0);
	return NULL;
}

/* One line when steps begin to fail, and one when they work again. */
static void note_outcome(struct opd_upkeep *upkeep, struct op_error *err)
{
	bool failing = err;

	if (failing && !upkeep->failing)
		op_warn(&upkeep->log->warnings,
			op_error_wrap(err, "old samples are left as they are"));
	else
		op_error_free(err);
	if (!failing && upkeep->failing)
		opd_log_line(upkeep->log, "old samples are compacted again");
	upkeep->failing = failing;
	upkeep->retry_ns = failing ? op_monotonic_ns() + RETRY_PAUSE_NS : 0;
}

static void hand_over(struct opd_upkeep *upkeep, void *(*work)(void *),
		      enum opd_upkeep_phase phase)
{
	int code = pthread_create(&upkeep->thread, NULL, work, upkeep->step);

	upkeep->phase = code ? OPD_UPKEEP_IDLE : phase;
	if (!code)
		return;
	odb_step_end(OP_MOVE(upkeep->step));
	note_outcome(upkeep, op_error_new(code, "raise the limit on processes",
					  "cannot start a thread"));
}

static struct op_error *commit_step(struct opd_upkeep *upkeep,
				    struct odb_writer *writer)
{
	const uint64_t *expired =
		&odb_writer_ledger(writer)->lost[ODB_LOSS_EXPIRED];
	const uint64_t before = *expired;

	OP_TRY(odb_step_commit(writer, upkeep->step));
	if (odb_step_expires(upkeep->step))
		upkeep->measured_ns = 0;
	if (*expired != before)
		opd_log_line(
			upkeep->log,
			"the oldest %" PRIu64
			" samples have expired, by --max-size or --max-age",
			*expired - before);
	return NULL;
}

static void take_measure(struct opd_upkeep *upkeep)
{
	const struct opd_budget budget = opd_copier_budget(upkeep->copier);
	struct op_error *warning = opd_budget_warning(&budget);
	bool crowded = warning;

	if (upkeep->crowded)
		op_error_free(warning);
	else
		op_warn(&upkeep->log->warnings, warning);
	upkeep->crowded = crowded;
	upkeep->measured_ns = op_monotonic_ns();
	upkeep->measured_in_use = budget.in_use;
}

/* Move on from a phase that is over. */
static void collect(struct opd_upkeep *upkeep, struct odb_writer *writer)
{
	void *err;

	if (upkeep->phase == OPD_UPKEEP_MEASURING) {
		if (!opd_copier_wait(upkeep->copier, upkeep->ticket, 0))
			return;
		take_measure(upkeep);
	} else if (pthread_tryjoin_np(upkeep->thread, &err) != 0) {
		return;
	} else if (upkeep->phase == OPD_UPKEEP_RUNNING) {
		note_outcome(upkeep, err ?: commit_step(upkeep, writer));
		hand_over(upkeep, end_step, OPD_UPKEEP_ENDING);
		return;
	}
	upkeep->step = NULL;
	upkeep->phase = OPD_UPKEEP_IDLE;
}

static bool needs_measure(const struct opd_upkeep *upkeep,
			  const struct opd_budget *budget, uint64_t bytes)
{
	uint64_t age_ns = op_monotonic_ns() - upkeep->measured_ns;

	if (!upkeep->measured_ns)
		return true;
	if (!budget->limit || age_ns < FRESH_NS)
		return false;
	return age_ns > STALE_NS ||
	       bytes > opd_budget_for_samples(budget, bytes) ||
	       budget->in_use >
		       upkeep->measured_in_use + opd_budget_room(budget) / 16;
}

/* Returns whether @writer was cut. */
static bool begin(struct opd_upkeep *upkeep, struct odb_writer *writer)
{
	const struct opd_budget budget = opd_copier_budget(upkeep->copier);
	uint64_t bytes = writer ? odb_writer_bytes(writer) : 0;

	if (needs_measure(upkeep, &budget, bytes)) {
		opd_copier_sweep(upkeep->copier);
		upkeep->ticket = opd_copier_ticket(upkeep->copier);
		upkeep->phase = OPD_UPKEEP_MEASURING;
		return false;
	}
	if (!writer)
		return false;

	/* A segment goes whole, so it must not stand for too many copies. */
	struct odb_limits limits = {
		.max_bytes = opd_budget_share(&budget, bytes),
		.max_age_ms = upkeep->max_age_ms,
	};
	uint64_t now_ms = op_wall_ms();
	bool cut = odb_cut_is_due(writer, &limits, now_ms);
	struct op_error *err = cut ? odb_writer_cut(writer) : NULL;

	limits.max_bytes = opd_budget_for_samples(&budget, bytes);
	if (!err)
		err = odb_step_plan(writer, &limits, now_ms, &upkeep->step);
	if (err)
		note_outcome(upkeep, err);
	else if (upkeep->step)
		hand_over(upkeep, run_step, OPD_UPKEEP_RUNNING);
	return cut;
}

bool opd_upkeep_advance(struct opd_upkeep *upkeep, struct odb_writer *writer)
{
	bool cut = false;

	if (upkeep->phase != OPD_UPKEEP_IDLE)
		collect(upkeep, writer);
	if (upkeep->phase == OPD_UPKEEP_IDLE &&
	    op_monotonic_ns() >= upkeep->retry_ns)
		cut = begin(upkeep, writer);
	upkeep->due_ns = op_monotonic_ns() + (upkeep->phase == OPD_UPKEEP_IDLE ?
						      IDLE_PAUSE_NS :
						      BUSY_PAUSE_NS);
	return cut;
}

void opd_upkeep_remeasure(struct opd_upkeep *upkeep)
{
	upkeep->measured_ns = upkeep->retry_ns = upkeep->due_ns = 0;
}

void opd_upkeep_halt(struct opd_upkeep *upkeep)
{
	void *err = NULL;

	if (upkeep->phase == OPD_UPKEEP_RUNNING)
		odb_step_cancel(upkeep->step);
	if (upkeep->step)
		pthread_join(upkeep->thread, &err);
	op_error_free(err);
	if (upkeep->phase == OPD_UPKEEP_RUNNING)
		odb_step_end(upkeep->step);
	upkeep->step = NULL;
	upkeep->phase = OPD_UPKEEP_IDLE;
}
