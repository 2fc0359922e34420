/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the parts of the perf_event collector share. */
#ifndef DAEMON_COLLECT_PERF_H
#define DAEMON_COLLECT_PERF_H

#include "daemon/collect/collector.h"
#include "daemon/collect/perf-relay.h"
#include "daemon/collect/perf-sideband.h"
#include "daemon/collect/perf-waits.h"
#include "daemon/collect/tracer.h"

/** One event of a source. */
struct opd_perf_counter {
	int fd; /* -1 if the CPU is not of a kind that has the event */
	uint64_t lost; /* those that the ledger has already */
};

/** The events of one thread and its heirs, or of all threads, on one CPU. */
struct opd_perf_source {
	int sideband_fd;
	struct opd_perf_counter counters[OP_EVENTS_MAX];
	int switches_fd, stride_fds[OPD_STRIDES]; /* for waits; or -1 */
};

/** What read() gives for each of them. */
struct opd_perf_reading {
	uint64_t count, enabled_ns, running_ns, lost;
};

struct opd_perf_event {
	struct op_event event; /* as asked for, less what rights leave out */
	uint64_t taken; /* by all its counters, surplus ones too */
	uint64_t throttled_ns; /* as the kernel's records tell */
	uint64_t missed_ns, wanted_ns; /* unsampled besides, and out of what */
	bool told; /* the user knows why */
};

struct opd_perf_cpu {
	int number;
	struct opd_perf_ring samples;
	struct opd_lane *lane; /* with stacks, what @samples is read through */
	struct opd_sideband side;
	OP_VEC(struct opd_perf_source) sources;
	unsigned int
		loss_checks; /* how many more drains must look for losses */
	uint64_t throttled_ns[OP_EVENTS_MAX]; /* since when; 0 if it is not */
	struct opd_perf_sample last;

	/* For waits: */
	struct opd_sideband switches;
	struct opd_perf_ring wait_stacks; /* read through @wait_lane */
	struct opd_lane *wait_lane;
	struct opd_perf_registers registers; /* of the thread that is leaving */
	uint32_t registers_tid, left_tid;
};

/** Keeps a storm of side-band records from waking the recorder without end. */
struct opd_perf_pace {
	int sideband_fd; /* an epoll set of the side-band rings */
	int timer_fd;
	uint64_t pause_ns; /* 0 while any record wakes the recorder */
};

struct opd_perf {
	struct opd_collector collector;
	struct opd_pipeline pipeline;
	struct opd_collector_config config;
	struct opd_perf_event events[OP_EVENTS_MAX];
	struct odb_event records[OPD_EVENTS_MAX];
	struct op_map by_id; /* to @events, from the kernel's id of a counter */
	bool kernel_denied; /* some event is left with user code alone */
	bool opened; /* privilege is gone */
	bool sampling;
	bool awaits_exec; /* the first start is the kernel's to make */
	bool overlapping; /* a thread may have several sources on one CPU */

	OP_VEC(struct opd_perf_cpu) cpus;
	uint64_t sample_ring_size, sideband_ring_size;
	struct opd_perf_pace pace;
	struct opd_perf_waits waits;
	struct opd_relay *relay; /* only with stacks */
	int hotplug_fd;
	uint64_t hotplug_checked_ns;

	struct opd_maps maps;
	struct opd_tracer tracer;
	size_t longest_chain; /* of the kernel's frames */
	struct opd_image *vsyscall;
	uint64_t round; /* counts the drains */
	uint64_t files_opened; /* by the maps, before this round */
	bool cpus_came; /* in this round */
	uint64_t mapped_ns; /* of the last record that the maps were given */
	uint64_t warned_ns; /* when the log last heard of a gap in the maps */
	struct opd_perf_scratch scratch, peek_scratch;
};

/** The most that one sample takes in a ring. */
static inline uint64_t opd_perf_sample_size(const struct opd_perf *perf)
{
	return perf->config.stack_depth ? sizeof(struct opd_perf_scratch) :
					  sizeof(struct opd_perf_sample);
}

/* perf-cpus.c: */

typedef OP_VEC(int) opd_cpu_numbers;

/** Append the CPUs that are @state: "online" or "present". */
void opd_perf_list_cpus(const char *state, opd_cpu_numbers *numbers);

/** Give every CPU its rings, as large as the limit on locked memory allows. */
OP_MUST_CHECK struct op_error *opd_perf_add_cpus(struct opd_perf *perf);

/** Give one more CPU its rings, which moves the others. Returns 0 or -errno. */
OP_MUST_CHECK int opd_perf_add_cpu(struct opd_perf *perf, int number);
void opd_perf_remove_cpus(struct opd_perf *perf);

/* perf-rights.c: */

/** Find out whether each event can be sampled, and in the kernel too. */
OP_MUST_CHECK struct op_error *opd_perf_check_rights(struct opd_perf *perf);

/** Tell the user what those rights leave out. */
void opd_perf_tell_limits(const struct opd_perf *perf);

/** The error for a source that could not be opened, with the errno @code. */
OP_MUST_CHECK struct op_error *opd_perf_explain(const struct opd_perf *perf,
						int code);

/* perf-source.c: */

/** perf_event_open(2), with what privilege there is; a descriptor or -errno. */
OP_MUST_CHECK int opd_perf_open_event(const struct opd_perf *perf,
				      const struct perf_event_attr *attr,
				      pid_t tid, int cpu);

/** The attributes that sample @event with @counter. It is off. */
struct perf_event_attr opd_perf_sampling_attr(const struct op_event *event,
					      const struct op_counter *counter);

/** Add to @cpu a source for @tid, or -1 for all. Returns 0 or -errno. */
OP_MUST_CHECK int opd_perf_add_source(struct opd_perf *perf,
				      struct opd_perf_cpu *cpu, pid_t tid);

/** Close the sources of @cpu, but for the first @keep. */
void opd_perf_remove_sources(struct opd_perf_cpu *cpu, size_t keep);

/** Turn every source's samples or side-band records on or off. */
OP_MUST_CHECK struct op_error *opd_perf_switch(struct opd_perf *perf,
					       bool sideband, bool on);

/** The event of the counter that the kernel calls @id, or NULL. */
struct opd_perf_event *opd_perf_event_of(struct opd_perf *perf, uint64_t id);

bool opd_perf_read(int fd, struct opd_perf_reading *ret);

/** Whether @source, which is on, still is: a CPU that goes offline ends it. */
bool opd_perf_source_runs(const struct opd_perf_source *source);

/* perf-losses.c: */

/** Put in the ledger the samples for which the ring of @cpu had no room. */
void opd_perf_count_lost(struct opd_perf *perf, struct opd_perf_cpu *cpu);

/** Take in a record that throttling begins or ends. */
void opd_perf_count_throttling(struct opd_perf *perf, struct opd_perf_cpu *cpu,
			       const struct perf_event_header *record);

/** Count the unsampled time of which no record tells; once stopped, say why. */
void opd_perf_count_missed(struct opd_perf *perf);

/* perf-tree.c and perf-system.c: */

OP_MUST_CHECK struct op_error *opd_perf_attach_tree(struct opd_perf *perf);
OP_MUST_CHECK struct op_error *opd_perf_attach_system(struct opd_perf *perf);

/** Whether every thread of the tree has ended. It takes in wake-ups. */
bool opd_perf_tree_is_gone(const struct opd_perf *perf);

/** Sample the CPUs that have come online. True if there were any. */
bool opd_perf_follow_hotplug(struct opd_perf *perf, uint64_t now_ns);

/* perf-pace.c: */

/** Make the collector's descriptor. */
OP_MUST_CHECK struct op_error *opd_perf_pace_open(struct opd_perf *perf);

/** Let @fd wake the epoll set @set. Returns 0 or -errno. */
OP_MUST_CHECK int opd_perf_watch(int set, int fd);

/** Before a drain: take in the wake-ups so far. */
void opd_perf_pace_begin(struct opd_perf *perf);

/** After one, which met side-band records if @busy, in a hurry if @urgent. */
void opd_perf_pace_end(struct opd_perf *perf, bool busy, bool urgent);

/** While the recorder is @busy, the relay keeps the rings from filling. */
void opd_perf_pace_busy(struct opd_perf *perf, bool busy);

/* perf-stack.c: */

/** How many frames to ask the kernel for, in stacks of at most @depth. */
size_t opd_perf_longest_chain(size_t depth);
void opd_perf_ask_for_stacks(const struct opd_perf *perf,
			     struct perf_event_attr *attr);

opd_record_split opd_perf_split_record;

/** For samples that have the user registers, and nothing else of a stack. */
void opd_perf_ask_for_registers(struct perf_event_attr *attr);
void opd_perf_copy_registers(const struct opd_perf_sample *record,
			     struct opd_perf_registers *ret);

/** Set *@pc and *@sp, to 0 if there are none. */
void opd_perf_user_place(const struct opd_perf_registers *registers,
			 uint64_t *pc, uint64_t *sp);

/** The user frames of @waiter, from @size @bytes of its stack; or NULL. */
struct opd_site *opd_perf_user_site(struct opd_perf *perf,
				    const struct opd_waiter *waiter,
				    const void *bytes, size_t size);

/** Give @sample, otherwise complete, the stack of the relay's @record. */
void opd_perf_trace(struct opd_perf *perf, struct opd_live_process *process,
		    const struct opd_perf_sample *record,
		    struct opd_sample *sample);

/* perf-drain.c and perf-sample.c: */

/** Returns the time up to which it has read. */
uint64_t opd_perf_drain(struct opd_perf *perf);

/** A drain in steps. The first returns the time up to which it can read. */
uint64_t opd_perf_begin_round(struct opd_perf *perf);
void opd_perf_read_until(struct opd_perf *perf, uint64_t time_ns);
void opd_perf_end_round(struct opd_perf *perf, uint64_t time_ns);

/** Read from /proc all that is being recorded, and trust the maps again. */
void opd_perf_read_maps(struct opd_perf *perf);

/**
 * Make *@ret a sample of @thread, which may be NULL, at the place and time of
 * @record. False without memory.
 */
bool opd_perf_place(struct opd_perf *perf, struct opd_live_thread *thread,
		    const struct opd_perf_sample *record,
		    struct opd_sample *ret);

/** Count the samples of @cpu that were taken before @time_ns. */
void opd_perf_read_samples(struct opd_perf *perf, struct opd_perf_cpu *cpu,
			   uint64_t time_ns);

#endif
