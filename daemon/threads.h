/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The threads and processes that have had samples lately. Those that have had
 * none for a while and are gone are forgotten after a flush, so a pointer is
 * good only until the drain that got it returns.
 */
#ifndef DAEMON_THREADS_H
#define DAEMON_THREADS_H

#include "daemon/images/images.h"
#include "daemon/privilege/opener.h"
#include "libdb/writer.h"

#define OPD_COMM_SIZE 16

/** Each name that a thread has had counts, until it is forgotten. */
#define OPD_THREADS_MAX (1 << 17)
/** The bytes of arguments and cgroups that they may have together. */
#define OPD_THREAD_TEXT_MAX (32 << 20)
#define OPD_OTHER_THREADS "(other threads)"

/** A thread as a collector knows it. Pids are reused; start times tell apart.
 */
struct opd_task {
	uint64_t start_ns, process_start_ns; /* CLOCK_MONOTONIC */
	uint32_t tid, tgid;
	char name[OPD_COMM_SIZE]; /* padded with NULs */
};

struct opd_process {
	/* That of its latest sample, or NULL: an exiting task has no mm. */
	struct opd_image *application;
	uint32_t exec_id; /* the collector's: which exec gave it that one */
	/* A number that rises at each exec, and a time not after the latest. */
	uint64_t program, program_ns;
	uint64_t sampled_ns; /* the collector's */
	uint64_t start_ns;
	uint32_t tgid;
	bool is_many; /* that of OPD_OTHER_THREADS, so with no one program */
	/* The rest is threads.c's own. */
	char *arguments;
	bool arguments_stored;
	unsigned int thread_count;
};

struct opd_thread {
	struct opd_task task;
	struct opd_process *process;
	struct odb_thread record; /* owns its strings */
	unsigned int idle_flushes;
	/* When to look for its arguments again, or 0. */
	uint64_t retry_ns;
	unsigned int attempts;
	size_t text_bytes; /* its part of OPD_THREAD_TEXT_MAX */
	bool lacks_text; /* that was used up */
};

struct opd_threads;

struct opd_threads *opd_threads_new(struct opd_opener *opener);
void opd_threads_free(struct opd_threads *threads);

/**
 * The thread @task, child of the process @parent; NULL without memory. With no
 * room for it, the one thread OPD_OTHER_THREADS.
 */
struct opd_thread *opd_threads_get(struct opd_threads *threads,
				   const struct opd_task *task,
				   uint32_t parent);

/** Whether a process with samples began just now, so that more may follow. */
bool opd_threads_are_being_born(const struct opd_threads *threads);

/** Whether a task with @start_ticks in /proc had begun by @time_ns. */
bool opd_started_by(uint64_t start_ticks, uint64_t time_ns);

/** @thread has had samples: see that the session has its record. */
OP_MUST_CHECK struct op_error *opd_thread_store(struct opd_thread *thread,
						struct odb_writer *writer);

/** After a flush: forget the threads that are gone. */
void opd_threads_sweep(struct opd_threads *threads);

/** A new session has begun, which has a record of no thread. */
void opd_threads_forget_ids(struct opd_threads *threads);

#endif
