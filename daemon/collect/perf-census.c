/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Finds the waits that no record has announced, since they began before
 * recording did. They count from then, and have no stack.
 */
#include "daemon/collect/perf.h"
#include "daemon/maps/cgroup.h"
#include "libutil/clock.h"

static void enrol(struct opd_perf *perf, struct opd_live_thread *thread,
		  uint64_t time_ns)
{
	const struct opd_task *task = &thread->task;
	struct opd_proc_task now;

	/* A tree that holds the recorder does not give it events. */
	if (perf->config.target && (task->tgid == (uint32_t)getpid() ||
				    task->tgid == (uint32_t)getppid()))
		return;
	if (thread->waiter || thread->exited_ns || !task->tid ||
	    op_tally_get(&perf->waits.unwatched, task->tid) ||
	    !opd_proc_read_task(perf->pipeline.opener, task->tgid, task->tid,
				&now) ||
	    now.exiting)
		return;

	struct opd_waiter *waiter =
		opd_waiter_of(perf, thread, op_monotonic_ns());
	if (!waiter)
		return;
	waiter->state = now.runnable ? OPD_FOUND_RUNNABLE : OPD_FOUND_BLOCKED;
	waiter->kind = now.runnable ? ODB_WAIT_PREEMPTED : ODB_WAIT_BLOCKED;
	waiter->cpu = now.cpu;
	waiter->began_ns = waiter->counted_ns = time_ns;
}

/* One that is moved out of it while it waits is never heard of again. */
static void keep_members(struct opd_perf *perf)
{
	OP_AUTO(op_tally_release) struct op_tally members = { 0 };
	uint64_t now_ns = op_monotonic_ns();

	opd_cgroup_list_threads(perf->config.cgroup_fd, &members);
	op_map_for_each(entry, &perf->maps.tasks.threads) {
		struct opd_live_thread *thread = entry->value;

		if (op_tally_get(&members, thread->task.tid))
			enrol(perf, thread, now_ns);
		else if (thread->waiter && !thread->exited_ns)
			opd_waiter_free(perf, thread->waiter);
	}
}

void opd_perf_take_census(struct opd_perf *perf)
{
	if (perf->config.cgroup_fd) {
		keep_members(perf);
		return;
	}
	op_map_for_each(entry, &perf->maps.tasks.threads)
		enrol(perf, entry->value, perf->waits.from_ns);
}
