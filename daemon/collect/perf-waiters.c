/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Each thread's wait in progress. */
#include "daemon/collect/perf.h"
#include "libutil/clock.h"

/* A wait this long gets its own stack; a shorter one, if none like it had. */
#define LONG_WAIT_NS (20 * OP_NS_PER_MS)
#define SHORTEST_READ_NS (OP_NS_PER_MS / 4)

static void leave_unread(struct opd_perf *perf, struct opd_waiter *waiter)
{
	if (waiter->is_unread)
		TAILQ_REMOVE(&perf->waits.unread, waiter, unread);
	waiter->is_unread = false;
}

void opd_waiter_resume(struct opd_perf *perf, struct opd_waiter *waiter)
{
	leave_unread(perf, waiter);
	opd_site_free(OP_MOVE(waiter->site));
	waiter->state = OPD_RUNS;
	waiter->read_ns = waiter->registers.abi = 0;
}

/* What was put off belongs to the name and the program that it had. */
static void update(struct opd_perf *perf, struct opd_waiter *waiter,
		   const struct opd_live_thread *thread,
		   struct opd_image *application)
{
	bool execed = waiter->exec_ns != thread->process->exec_ns;

	opd_pools_settle(perf, waiter, execed ? UINT64_MAX : 0);
	/* The thread that execs takes the number of one that is dead. */
	if (execed)
		opd_waiter_resume(perf, waiter);
	waiter->task = thread->task;
	waiter->parent = thread->process->parent;
	waiter->exec_ns = thread->process->exec_ns;
	opd_image_put(waiter->application);
	waiter->application = opd_image_hold(application);
	/* /proc describes it only while it lives. */
	opd_threads_get(perf->pipeline.threads, &waiter->task, waiter->parent);
}

struct opd_waiter *opd_waiter_of(struct opd_perf *perf,
				 struct opd_live_thread *thread,
				 uint64_t time_ns)
{
	if (!thread->waiter) {
		thread->waiter = calloc(1, sizeof(*thread->waiter));
		if (!thread->waiter)
			return NULL;
		LIST_INSERT_HEAD(&perf->waits.waiters, thread->waiter, link);
	}

	struct opd_waiter *waiter = thread->waiter;
	struct opd_image *application =
		opd_maps_application(&perf->maps, thread->process, time_ns);
	if (application != waiter->application ||
	    waiter->exec_ns != thread->process->exec_ns ||
	    memcmp(&waiter->task, &thread->task, sizeof(thread->task)) != 0)
		update(perf, waiter, thread, application);
	return waiter;
}

struct opd_live_thread *opd_waiter_thread(struct opd_perf *perf,
					  const struct opd_waiter *waiter)
{
	struct opd_live_thread *thread =
		opd_tasks_thread(&perf->maps.tasks, waiter->task.tid);

	return thread && thread->waiter == waiter ? thread : NULL;
}

void opd_waiter_free(struct opd_perf *perf, struct opd_waiter *waiter)
{
	struct opd_live_thread *thread = opd_waiter_thread(perf, waiter);

	if (thread)
		thread->waiter = NULL;
	opd_waiter_resume(perf, waiter);
	opd_pools_settle(perf, waiter, UINT64_MAX);
	op_map_release(&waiter->pools, NULL);
	opd_image_put(waiter->application);
	LIST_REMOVE(waiter, link);
	free(waiter);
}

void opd_waiter_begin(struct opd_perf *perf, struct opd_waiter *waiter,
		      struct opd_site *site, uint64_t time_ns)
{
	waiter->state = OPD_WAITS;
	waiter->began_ns = waiter->counted_ns = time_ns;
	waiter->site = site;
	waiter->is_unread = !site && waiter->registers.abi &&
			    waiter->kind == ODB_WAIT_BLOCKED;
	if (waiter->is_unread)
		TAILQ_INSERT_TAIL(&perf->waits.unread, waiter, unread);
}

void opd_waiter_count(struct opd_perf *perf, struct opd_waiter *waiter,
		      uint64_t time_ns, bool ended)
{
	/* It may have run, and changed its stack, while that was read. */
	bool doubtful = waiter->read_ns > time_ns;
	struct opd_site *unused = doubtful ? OP_MOVE(waiter->site) : NULL;

	if (waiter->state != OPD_RUNS && time_ns > waiter->counted_ns) {
		opd_pools_add(perf, waiter, time_ns, ended);
		waiter->counted_ns = time_ns;
	}
	if (doubtful)
		waiter->site = unused;
	if (ended)
		opd_waiter_resume(perf, waiter);
}

static void read_stack(struct opd_perf *perf, struct opd_waiter *waiter)
{
	const struct opd_live_thread *thread = opd_waiter_thread(perf, waiter);
	uint64_t pc, sp, read_sp = 0;
	if (!thread || thread->exited_ns)
		return;

	perf->waits.budget.reads--;
	opd_perf_user_place(&waiter->registers, &pc, &sp);

	ssize_t size = opd_read_blocked_stack(perf->pipeline.opener,
					      waiter->task.tid, &perf->scratch,
					      sizeof(perf->scratch), &read_sp);
	if (size <= 0 || read_sp != sp)
		return;
	waiter->read_ns = op_monotonic_ns();
	waiter->site = opd_perf_user_site(perf, waiter, &perf->scratch, size);
	if (waiter->site)
		opd_pools_add_kernel(perf, waiter);
}

void opd_waiters_read_stacks(struct opd_perf *perf, uint64_t time_ns, bool all)
{
	const struct opd_perf_budget *budget = &perf->waits.budget;

	for (struct opd_waiter *next,
	     *waiter = TAILQ_FIRST(&perf->waits.unread);
	     waiter && (all || budget->reads >= 1); waiter = next) {
		uint64_t age_ns = time_ns - OP_MIN(time_ns, waiter->began_ns);

		next = TAILQ_NEXT(waiter, unread);
		if (age_ns < SHORTEST_READ_NS)
			break;
		if (age_ns < LONG_WAIT_NS &&
		    opd_pools_can_lend(waiter, time_ns))
			continue;
		leave_unread(perf, waiter);
		read_stack(perf, waiter);
	}
}
