/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Waiting time through perf_event. Small records give the length of every wait,
 * and the user registers with which it began. Only its stack is sampled.
 */
#ifndef DAEMON_COLLECT_PERF_WAITS_H
#define DAEMON_COLLECT_PERF_WAITS_H

#include "daemon/collect/perf-ring.h"
#include "daemon/maps/tasks.h"
#include "daemon/waits.h"

/** The events that take a stack at every Nth switch. One of them is on. */
#define OPD_STRIDES 4

struct opd_perf;
struct opd_perf_cpu;
struct opd_perf_source;

/** As a sample has them. An @abi of 0 is none. */
struct opd_perf_registers {
	uint64_t abi;
	uint64_t values[33];
};

enum opd_waiter_state {
	OPD_RUNS,
	OPD_WAITS,
	/* All that is known is what /proc said, when recording began. */
	OPD_FOUND_BLOCKED,
	OPD_FOUND_RUNNABLE,
};

/** A thread, from its first switch until its time is counted and it is gone. */
struct opd_waiter {
	LIST_ENTRY(opd_waiter) link;
	struct opd_task task;
	uint32_t parent;
	uint64_t exec_ns;
	struct opd_image *application; /* held; or NULL */
	struct op_map pools;

	enum opd_waiter_state state;
	/* The rest is of the wait in progress. */
	enum odb_wait kind;
	uint32_t cpu;
	uint64_t began_ns, counted_ns;
	struct opd_site *site; /* NULL if it has no stack of its own */
	uint64_t read_ns; /* when that was read from memory; 0 if sampled */
	TAILQ_ENTRY(opd_waiter) unread; /* while @is_unread */
	bool is_unread;
	struct opd_perf_registers registers;
};

/** Chooses the stride. */
struct opd_perf_budget {
	unsigned int stride; /* an index */
	uint64_t switches, since_ns;
	uint64_t steady_ns; /* it is not made denser before this */
	uint64_t spell_ns; /* nor changed without need before this */
	double stacks, reads; /* how many may yet be taken */
	int timer_fd;
	bool ticking;
};

struct opd_perf_waits {
	bool stacks; /* there is the privilege for them */
	uint64_t from_ns; /* older records are ignored; UINT64_MAX while off */
	uint64_t gap_ns; /* records are missing from here to @from_ns; or 0 */
	uint64_t unrecorded_ns; /* in gaps of which the user has not heard */
	LIST_HEAD(, opd_waiter) waiters;
	/* Those that are blocked with no stack, oldest first. */
	TAILQ_HEAD(, opd_waiter) unread;
	size_t pools;
	struct op_tally unwatched; /* threads of the tree that have no events */
	OP_VEC(struct opd_perf_cpu *) heap;
	struct opd_perf_budget budget;
};

/** Whether records have been lost in this round. */
static inline bool opd_perf_waits_in_gap(const struct opd_perf_waits *waits)
{
	return waits->gap_ns && waits->from_ns == UINT64_MAX;
}

/* perf-waits.c. Each does nothing without --off-cpu. */

OP_MUST_CHECK struct op_error *opd_perf_waits_open(struct opd_perf *perf);
void opd_perf_waits_close(struct opd_perf *perf);

/** Call it once the events are on. */
void opd_perf_waits_start(struct opd_perf *perf);

/** Drain, and count all waits up to now. With @stop, record no more. */
void opd_perf_waits_settle(struct opd_perf *perf, bool stop);

/** Switches from @time_ns on may be missing, until the round ends. */
void opd_perf_waits_lose(struct opd_perf *perf, uint64_t time_ns);

/** End a round that read up to @time_ns. The rings have been freed. */
void opd_perf_waits_end_round(struct opd_perf *perf, uint64_t time_ns);

/* perf-switches.c: */

/** Take in the switches before @time_ns, in their order across the CPUs. */
void opd_perf_read_switches(struct opd_perf *perf, uint64_t time_ns);

/* perf-waiters.c: */

/** That of @thread, as it is at @time_ns. NULL without memory. */
struct opd_waiter *opd_waiter_of(struct opd_perf *perf,
				 struct opd_live_thread *thread,
				 uint64_t time_ns);

/** NULL if it is gone. */
struct opd_live_thread *opd_waiter_thread(struct opd_perf *perf,
					  const struct opd_waiter *waiter);

/** A wait begins, at @site or NULL, which the waiter then owns. */
void opd_waiter_begin(struct opd_perf *perf, struct opd_waiter *waiter,
		      struct opd_site *site, uint64_t time_ns);

/** Count the wait in progress up to @time_ns, at which it has @ended or not. */
void opd_waiter_count(struct opd_perf *perf, struct opd_waiter *waiter,
		      uint64_t time_ns, bool ended);

/** Drop what is not counted of the wait in progress. */
void opd_waiter_resume(struct opd_perf *perf, struct opd_waiter *waiter);
void opd_waiter_free(struct opd_perf *perf, struct opd_waiter *waiter);

/** Read the stacks that blocked threads lack: within the budget, or @all. */
void opd_waiters_read_stacks(struct opd_perf *perf, uint64_t time_ns, bool all);

/* perf-pools.c: */

/** Count the time from @waiter->counted_ns to @end_ns, now or later. */
void opd_pools_add(struct opd_perf *perf, struct opd_waiter *waiter,
		   uint64_t end_ns, bool ended);

/** Whether a wait like that of @waiter, if it ends at @end_ns, had a stack. */
bool opd_pools_can_lend(const struct opd_waiter *waiter, uint64_t end_ns);

/**
 * The stack of @waiter was read from memory, which has no kernel frames. Take
 * those of a sampled wait of its process, about as long or longer, that has the
 * same user frames.
 */
void opd_pools_add_kernel(struct opd_perf *perf, struct opd_waiter *waiter);

/** Count all that was put off, and drop the pools unused since @idle_ns. */
void opd_pools_settle(struct opd_perf *perf, struct opd_waiter *waiter,
		      uint64_t idle_ns);

/* perf-census.c: */

/** Take from /proc the state of each thread that has no waiter. */
void opd_perf_take_census(struct opd_perf *perf);

/* perf-strides.c: */

/** The event that tells of every switch, and that of the index @stride. */
struct perf_event_attr opd_perf_switches_attr(bool stacks);
struct perf_event_attr opd_perf_stride_attr(const struct opd_perf *perf,
					    unsigned int stride);

/** Turn the events for waits of @source on or off. False with errno. */
bool opd_perf_switch_waits(const struct opd_perf *perf,
			   const struct opd_perf_source *source, bool on);

/** Suit the stride to the rate of switches, and see to the next round. */
void opd_perf_choose_stride(struct opd_perf *perf, uint64_t time_ns);

#endif
