/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Starts, settles and stops the recording of waits. */
#include <errno.h>
#include <sys/timerfd.h>

#include "daemon/collect/perf.h"
#include "libutil/clock.h"

#define POOL_IDLE_NS (30 * OP_NS_PER_S)

struct op_error *opd_perf_waits_open(struct opd_perf *perf)
{
	struct opd_perf_waits *waits = &perf->waits;
	if (!perf->config.off_cpu)
		return NULL;

	opd_waits_add_events(
		&perf->collector,
		waits->stacks ?
			NULL :
			"Microseconds spent waiting; their stacks need root, or kernel.perf_event_paranoid=1");
	TAILQ_INIT(&waits->unread);
	waits->from_ns = perf->config.start_on_exec ? op_monotonic_ns() :
						      UINT64_MAX;
	waits->budget.timer_fd = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
	if (waits->budget.timer_fd < 0 ||
	    opd_perf_watch(perf->collector.fd, waits->budget.timer_fd))
		return op_error_new(errno, "raise 'ulimit -n'",
				    "cannot make a timer");
	return NULL;
}

static void forget_all(struct opd_perf *perf)
{
	while (!LIST_EMPTY(&perf->waits.waiters))
		opd_waiter_free(perf, LIST_FIRST(&perf->waits.waiters));
	perf->waits.from_ns = UINT64_MAX;
}

void opd_perf_waits_close(struct opd_perf *perf)
{
	forget_all(perf);
	op_tally_release(&perf->waits.unwatched);
	op_vec_release(&perf->waits.heap);
	op_close(&perf->waits.budget.timer_fd);
}

static void begin(struct opd_perf *perf)
{
	perf->waits.from_ns = op_monotonic_ns();
	op_vec_for_each(cpu, &perf->cpus)
		cpu->left_tid = cpu->registers_tid = 0;
	opd_perf_take_census(perf);
}

void opd_perf_waits_start(struct opd_perf *perf)
{
	if (!perf->config.off_cpu || perf->waits.from_ns != UINT64_MAX)
		return;
	opd_perf_drain(perf); /* for the threads that were born meanwhile */
	begin(perf);
}

/* A thread that has exited leaves its CPU for good, which is no wait. */
static void count_all(struct opd_perf *perf, uint64_t time_ns)
{
	for (struct opd_waiter *next,
	     *waiter = LIST_FIRST(&perf->waits.waiters);
	     waiter; waiter = next) {
		struct opd_live_thread *thread =
			opd_waiter_thread(perf, waiter);

		next = LIST_NEXT(waiter, link);
		if (!thread) {
			opd_waiter_free(perf, waiter);
			continue;
		}
		if (!thread->exited_ns && waiter->state != OPD_FOUND_RUNNABLE &&
		    opd_waiter_of(perf, thread, time_ns))
			opd_waiter_count(perf, waiter, time_ns, false);
		opd_pools_settle(perf, waiter,
				 time_ns - OP_MIN(time_ns, POOL_IDLE_NS));
	}
}

void opd_perf_waits_lose(struct opd_perf *perf, uint64_t time_ns)
{
	struct opd_perf_waits *waits = &perf->waits;
	if (!perf->config.off_cpu || waits->from_ns == UINT64_MAX)
		return;

	waits->gap_ns = OP_MAX(time_ns, waits->from_ns);
	count_all(perf, waits->gap_ns);
	forget_all(perf);
	perf->pipeline.ledger->taken++;
	perf->pipeline.ledger->lost[ODB_LOSS_OVERFLOW]++;
}

void opd_perf_waits_end_round(struct opd_perf *perf, uint64_t time_ns)
{
	struct opd_perf_waits *waits = &perf->waits;
	if (!perf->config.off_cpu)
		return;

	if (opd_perf_waits_in_gap(waits)) {
		begin(perf);
		waits->unrecorded_ns += waits->from_ns - waits->gap_ns;
	}
	if (waits->stacks) {
		opd_perf_choose_stride(perf, time_ns);
		opd_waiters_read_stacks(perf, time_ns, false);
	}
}

static void tell_gaps(struct opd_perf *perf)
{
	if (perf->waits.unrecorded_ns)
		op_warn(perf->pipeline.user,
			op_error_new(
				0,
				"give the recorder more CPU time, or more locked memory ('ulimit -l')",
				"records of switches were lost, so no thread's waits were recorded for %.3g s, and those then in progress have no stack",
				(double)perf->waits.unrecorded_ns /
					OP_NS_PER_S));
	perf->waits.unrecorded_ns = 0;
}

void opd_perf_waits_settle(struct opd_perf *perf, bool stop)
{
	struct opd_perf_waits *waits = &perf->waits;
	if (!perf->config.off_cpu || waits->from_ns == UINT64_MAX)
		return;

	/* The second round shows that a thread lay still while it was read. */
	opd_waiters_read_stacks(perf, opd_perf_drain(perf), true);

	uint64_t time_ns = opd_perf_drain(perf);
	if (perf->config.cgroup_fd)
		opd_perf_take_census(perf);
	count_all(perf, time_ns);
	tell_gaps(perf);
	if (stop) {
		forget_all(perf);
		waits->gap_ns = 0;
	}
}
