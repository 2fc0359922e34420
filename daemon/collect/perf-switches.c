/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Reads the records of switches. A thread that leaves its CPU writes its
 * registers, perhaps its stack in another ring, and then that it has left.
 */
#include "daemon/collect/perf.h"

struct lost_record {
	struct perf_event_header header;
	uint64_t id, count;
};

/* The stack that @thread wrote as it left @cpu at @time_ns, or NULL. */
static struct opd_site *take_site(struct opd_perf *perf,
				  struct opd_perf_cpu *cpu,
				  struct opd_live_thread *thread,
				  uint64_t time_ns)
{
	const struct perf_event_header *header;
	struct opd_site *site = NULL;

	while (cpu->wait_lane &&
	       (header = opd_lane_next(cpu->wait_lane, time_ns + 1))) {
		const struct opd_perf_sample *record = (const void *)header;
		struct opd_sample sample;

		if (header->type == PERF_RECORD_SAMPLE && thread && !site &&
		    record->tid == thread->task.tid &&
		    record->time_ns >= perf->waits.from_ns &&
		    opd_perf_place(perf, thread, record, &sample)) {
			opd_perf_trace(perf, thread->process, record, &sample);
			site = opd_site_new(&sample);
		}
	}
	return site;
}

static void count_lost(struct opd_perf *perf, enum odb_loss cause,
		       uint64_t waits)
{
	perf->pipeline.ledger->taken += waits;
	perf->pipeline.ledger->lost[cause] += waits;
}

/* NULL for an idle task, and for one that has given up its number. */
static struct opd_live_thread *thread_at(struct opd_perf *perf,
					 const struct opd_moment *at)
{
	if (at->time_ns < perf->waits.from_ns || (int32_t)at->tid <= 0 ||
	    (int32_t)at->tgid <= 0)
		return NULL;
	return opd_maps_thread(&perf->maps, at);
}

static void leave(struct opd_perf *perf, struct opd_perf_cpu *cpu,
		  const struct opd_moment *at, bool preempted)
{
	struct opd_perf_waits *waits = &perf->waits;
	struct opd_live_thread *thread = thread_at(perf, at);
	struct opd_waiter *waiter =
		thread ? opd_waiter_of(perf, thread, at->time_ns) : NULL;
	struct opd_site *site =
		take_site(perf, cpu, waiter ? thread : NULL, at->time_ns);

	waits->budget.switches++;
	if (thread && !waiter)
		count_lost(perf, ODB_LOSS_MEMORY, 1);
	else if (at->tid && waits->gap_ns && at->time_ns < waits->from_ns)
		count_lost(perf, ODB_LOSS_OVERFLOW, 1);
	if (!waiter)
		return;

	opd_waiter_resume(perf, waiter);
	waiter->kind = preempted ? ODB_WAIT_PREEMPTED : ODB_WAIT_BLOCKED;
	waiter->cpu = cpu->number;
	if (cpu->registers_tid == at->tid)
		waiter->registers = cpu->registers;
	opd_waiter_begin(perf, waiter, site, at->time_ns);
}

static void enter(struct opd_perf *perf, const struct opd_perf_cpu *cpu,
		  const struct opd_moment *at)
{
	struct opd_live_thread *thread = thread_at(perf, at);
	if (!thread)
		return;

	/* A thread is born runnable. But it may be born outside a cgroup. */
	bool newborn = !thread->waiter && !thread->exited_ns &&
		       !perf->config.cgroup_fd &&
		       thread->task.start_ns > perf->waits.from_ns;
	struct opd_waiter *waiter = opd_waiter_of(perf, thread, at->time_ns);
	if (!waiter)
		return;

	if (newborn) {
		waiter->state = OPD_FOUND_RUNNABLE;
		waiter->kind = ODB_WAIT_PREEMPTED;
		waiter->began_ns = waiter->counted_ns = thread->task.start_ns;
	}
	if (waiter->state != OPD_WAITS)
		waiter->cpu = cpu->number;
	opd_waiter_count(perf, waiter, at->time_ns, true);
}

static void take_switch(struct opd_perf *perf, struct opd_perf_cpu *cpu,
			const struct perf_event_header *record)
{
	const struct opd_perf_trailer *trailer =
		(const void *)((const char *)record + record->size -
			       sizeof(*trailer));
	const struct opd_moment at = { trailer->time_ns, trailer->tgid,
				       trailer->tid };

	if (!(record->misc & PERF_RECORD_MISC_SWITCH_OUT)) {
		enter(perf, cpu, &at);
		cpu->left_tid = 0;
	} else if (!at.tid || cpu->left_tid != at.tid) {
		/* A thread with several sources tells each of them. */
		leave(perf, cpu, &at,
		      record->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT);
		cpu->left_tid = at.tid;
		cpu->registers_tid = 0;
	}
}

static void step(struct opd_perf *perf, struct opd_perf_cpu *cpu)
{
	struct opd_sideband *switches = &cpu->switches;
	uint64_t time_ns = switches->ring.next_ns;
	const struct perf_event_header *record =
		opd_perf_ring_next(&switches->ring, &perf->scratch);

	if (record->type == PERF_RECORD_SAMPLE) {
		const struct opd_perf_sample *sample = (const void *)record;

		opd_perf_copy_registers(sample, &cpu->registers);
		cpu->registers_tid = sample->tid;
	} else if (record->type == PERF_RECORD_SWITCH ||
		   record->type == PERF_RECORD_SWITCH_CPU_WIDE) {
		take_switch(perf, cpu, record);
	} else if (record->type == PERF_RECORD_LOST) {
		count_lost(perf, ODB_LOSS_OVERFLOW,
			   ((const struct lost_record *)record)->count /
				   (perf->waits.stacks ? 3 : 2));
	}
	if (switches->gap && switches->ring.tail >= switches->gap)
		opd_perf_waits_lose(perf, time_ns);
}

static uint64_t next_ns(const struct opd_perf_cpu *cpu)
{
	return cpu->switches.ring.next_ns;
}

/* In a heap of @count, whose top has the oldest record. */
static void sift_down(struct opd_perf_cpu **heap, size_t count, size_t at)
{
	for (size_t child; (child = 2 * at + 1) < count; at = child) {
		struct opd_perf_cpu *parent = heap[at];

		child += child + 1 < count &&
			 next_ns(heap[child + 1]) < next_ns(heap[child]);
		if (next_ns(parent) <= next_ns(heap[child]))
			break;
		heap[at] = heap[child];
		heap[child] = parent;
	}
}

void opd_perf_read_switches(struct opd_perf *perf, uint64_t time_ns)
{
	if (!perf->config.off_cpu ||
	    !op_vec_reserve(&perf->waits.heap, perf->cpus.count))
		return;

	struct opd_perf_cpu **heap = perf->waits.heap.at;
	size_t count = 0;

	op_vec_for_each(cpu, &perf->cpus)
		if (next_ns(cpu) < time_ns)
			heap[count++] = cpu;
	for (size_t i = count / 2; i--;)
		sift_down(heap, count, i);
	while (count && next_ns(*heap) < time_ns) {
		step(perf, *heap);
		sift_down(heap, count, 0);
	}
}
