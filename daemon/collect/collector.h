/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A source of samples. Both collectors yield the same record, and nothing after
 * them knows which one ran. A collector is opened with the recorder's
 * privilege, and does all the rest without it.
 */
#ifndef DAEMON_COLLECT_COLLECTOR_H
#define DAEMON_COLLECT_COLLECTOR_H

#include "daemon/images/kernel.h"
#include "daemon/stack.h"
#include "daemon/threads.h"
#include "libop/events/counter.h"

/** With --off-cpu, two events follow the others: blocked, then preempted. */
#define OPD_WAIT_EVENTS 2
#define OPD_EVENTS_MAX (OP_EVENTS_MAX + OPD_WAIT_EVENTS)

/** Every pointer is borrowed. */
struct opd_sample {
	uint64_t time_ns; /* CLOCK_MONOTONIC */
	uint64_t weight; /* what it adds to the count; 1 for a plain sample */
	uint64_t length_ns; /* of a wait: its weight is spread over this time */
	uint64_t offset; /* as enum odb_image_kind says */
	struct opd_image *image;
	/* NULL: the one that the process last had. */
	struct opd_image *application;
	/* NULL if there was no memory for it; the sample is then counted lost.
	 */
	struct opd_thread *thread;
	uint32_t cpu;
	uint32_t event; /* an index into the collector's events */
	/*
	 * Where code can change, time matters. If the date is set, counts bear
	 * it, and those of two slices of time are kept apart.
	 */
	uint64_t date_ms, slice;
	const struct opd_stack *stack; /* NULL unless stacks are recorded */
};

struct opd_counts;
struct opd_jit;

/** Count @sample in the ledger, as stored or as lost, and keep it. */
void opd_counts_add(struct opd_counts *counts, const struct opd_sample *sample);

/** The parts of the recorder that a collector works with. They outlive it. */
struct opd_pipeline {
	struct opd_opener *opener;
	struct opd_images *images;
	struct opd_kernel *kernel;
	struct opd_threads *threads;
	struct opd_jit *jit;
	struct opd_counts *counts;
	/*
	 * Since the last flush. The collector adds what the source took, what
	 * the source lost, what it could not use itself, and time throttled.
	 */
	struct odb_ledger *ledger;
	const struct op_warnings *log; /* for the log file */
	const struct op_warnings
		*user; /* while opening: for the terminal too */
};

struct opd_collector_config {
	/*
	 * At most one of them is the timer. They outlive it. With none, which
	 * only perf_event allows, it just follows the address maps.
	 */
	const struct op_event *events;
	size_t event_count;
	uint64_t frequency_hz; /* about the rate of each, to size rings by */
	/* For each CPU, in samples; 0 is the default. Any size is made to fit.
	 */
	uint64_t ring_samples, wake_samples;
	size_t stack_depth; /* the most frames in a stack; 0 for no stacks */
	bool off_cpu; /* record waits too (daemon/waits.h); only with stacks */
	pid_t target; /* the root of a process tree; 0 for the whole system */
	/* With no target, only this cgroup; or 0. The broker has it open too.
	 */
	int cgroup_fd;
	/* The target waits to exec: sampling begins by itself when it does. */
	bool start_on_exec;
};

struct opd_collector {
	const struct opd_collector_ops *ops;
	int fd; /* for poll(): readable when drain() has work that cannot wait
		 */
	struct odb_event *events; /* the collector's own */
	size_t event_count;
	bool misses_execs; /* for now, a new process does not wake @fd */
};

struct opd_collector_ops {
	const char *name; /* as --collector has it */
	/** Both may be repeated. After stop(), no more samples are taken. */
	struct op_error *(*start)(struct opd_collector *collector);
	struct op_error *(*stop)(struct opd_collector *collector);
	/**
	 * Pass every sample taken before this call to opd_counts_add(), and
	 * bring the ledger up to the same moment, so that it balances. With
	 * @settle, also close every descriptor of a profiled file, and count
	 * the waits in progress up to that moment.
	 */
	struct op_error *(*drain)(struct opd_collector *collector, bool settle);
	/** Only with a target: whether all of it has ended. Drain after it. */
	bool (*target_is_gone)(struct opd_collector *collector);
	/** May be NULL. The recorder is @busy whenever it does not watch @fd.
	 */
	void (*busy)(struct opd_collector *collector, bool busy);
	void (*close)(struct opd_collector *collector);
};

/** Each leaves sampling off. An error has the remedy. */
OP_MUST_CHECK struct op_error *
opd_module_open(const struct opd_pipeline *pipeline,
		const struct opd_collector_config *config,
		struct opd_collector **ret);
OP_MUST_CHECK struct op_error *
opd_perf_open(const struct opd_pipeline *pipeline,
	      const struct opd_collector_config *config,
	      struct opd_collector **ret);

/** How a session describes @event; it borrows the strings. */
struct odb_event opd_event_record(const struct op_event *event);

#endif
