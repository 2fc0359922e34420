/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The table of the threads and processes whose address maps are followed. A new
 * task takes the place of any other with its number. One that has exited stays
 * for a while, since it still runs in the kernel.
 */
#ifndef DAEMON_MAPS_TASKS_H
#define DAEMON_MAPS_TASKS_H

#include <sys/queue.h>

#include "daemon/maps/space.h"

enum opd_program_state {
	OPD_PROGRAM_UNKNOWN,
	OPD_PROGRAM_KERNEL,
	OPD_PROGRAM_AWAITED, /* in exec: the next file to be mapped is it */
	OPD_PROGRAM_LOADER, /* ld.so was run by name, and will map it */
	OPD_PROGRAM_KNOWN,
};

struct opd_live_process {
	uint64_t start_ns;
	uint64_t exec_ns; /* of the latest exec that was seen, or 0 */
	uint32_t tgid, parent;
	struct opd_space *space;
	size_t mappings_read; /* how many /proc had */
	struct opd_mapping program;
	enum opd_program_state program_state;
	/*
	 * If it was read from /proc: what happened before @read_ns is included,
	 * and the result says nothing of the time before @valid_ns.
	 */
	uint64_t read_ns, valid_ns;
	LIST_HEAD(, opd_live_thread) threads;
	size_t running; /* those that have not exited */
	bool leader_exited;
};

struct opd_live_thread {
	struct opd_task task;
	struct opd_live_process *process;
	uint64_t exited_ns; /* 0 while it runs */
	LIST_ENTRY(opd_live_thread) siblings;

	/* For the collector. A new name clears @counted. */
	struct opd_thread *counted;
	uint64_t counted_round;
	struct opd_waiter *waiter; /* it outlives the thread */
	uint64_t *sources; /* freed with the thread */
};

/** All zero is the empty table. */
struct opd_tasks {
	struct op_map threads, processes;
	struct opd_live_thread *recent[256]; /* by the low bits of the tid */
};

/** Each is NULL if there is none. */
struct opd_live_thread *opd_tasks_thread(struct opd_tasks *tasks, uint32_t tid);
struct opd_live_process *opd_tasks_process(const struct opd_tasks *tasks,
					   uint32_t tgid);

/** A new process, as its first thread, which has no name. NULL without memory.
 */
struct opd_live_thread *opd_tasks_add_process(struct opd_tasks *tasks,
					      uint32_t tgid, uint64_t start_ns);
struct opd_live_thread *opd_tasks_add_thread(struct opd_tasks *tasks,
					     struct opd_live_process *process,
					     uint32_t tid, uint64_t start_ns);

void opd_live_thread_rename(struct opd_live_thread *thread, const char *name);

/** Both may be repeated. The last thread takes the address space with it. */
void opd_live_thread_exit(struct opd_live_thread *thread, uint64_t time_ns);
void opd_live_thread_revive(struct opd_live_thread *thread);

/** End every thread of @process, and forget its program. */
void opd_live_process_reset(struct opd_live_process *process, uint64_t time_ns);

/** The number under which /proc shows the memory of @process. */
uint32_t opd_live_process_pid(const struct opd_live_process *process);

/** Free the threads that exited before @time_ns, and processes left empty. */
void opd_tasks_sweep(struct opd_tasks *tasks, uint64_t time_ns);
void opd_tasks_release(struct opd_tasks *tasks);

#endif
