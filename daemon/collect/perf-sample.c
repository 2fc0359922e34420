/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Turns perf_event's samples into the recorder's. */
#include "daemon/collect/perf.h"
#include "daemon/jit/jit.h"

/* On x86-64, the one page of user code among the kernel's addresses. */
#define VSYSCALL_START 0xffffffffff600000ULL
#define VSYSCALL_SIZE 4096
/* What a thread has for a number in its very last moments. */
#define NO_PID UINT32_MAX

static struct opd_live_thread *find_thread(struct opd_perf *perf,
					   const struct opd_perf_sample *record)
{
	struct opd_moment at = { record->time_ns, record->tgid, record->tid };

	if (at.tid != NO_PID && at.tgid != NO_PID)
		return opd_maps_thread(&perf->maps, &at);

	/* It is the thread that exited last, of its process if that is told. */
	struct opd_live_thread *last = opd_tasks_thread(
		&perf->maps.tasks,
		at.tid == NO_PID ? perf->maps.exited_tid : at.tid);
	if (last && last->exited_ns &&
	    (at.tgid == NO_PID || at.tgid == last->task.tgid))
		return last;
	at.tgid = at.tid = 0;
	return opd_maps_thread(&perf->maps, &at);
}

/* Of a thread's several counters of an event, the first to speak is heard. */
static bool is_surplus(const struct opd_perf *perf,
		       const struct opd_perf_cpu *cpu,
		       struct opd_live_thread *thread, size_t event,
		       uint64_t id)
{
	size_t events = perf->config.event_count;

	if (!thread->sources)
		thread->sources = calloc(perf->cpus.count * events, sizeof(id));
	if (!thread->sources)
		return false;

	uint64_t *heard =
		&thread->sources[(cpu - perf->cpus.at) * events + event];
	if (!*heard)
		*heard = id;
	return *heard != id;
}

/* Counters that one software event overflows together may all bear one id. */
static bool is_echo(struct opd_perf_cpu *cpu,
		    const struct opd_perf_sample *record)
{
	bool same = record->id == cpu->last.id &&
		    record->time_ns == cpu->last.time_ns &&
		    record->tid == cpu->last.tid;

	cpu->last = *record;
	return same;
}

/* Time spent in exec belongs to the new program, whose record is yet to come.
 */
static void foresee_program(struct opd_perf *perf,
			    struct opd_live_process *process)
{
	const struct opd_perf_cpu *first = NULL;
	struct opd_moment at = { UINT64_MAX, process->tgid, process->tgid };
	struct opd_region region;

	op_vec_for_each(cpu, &perf->cpus) {
		uint64_t time_ns = opd_sideband_peek(
			&cpu->side, at.tgid, &perf->peek_scratch, &region);

		if (time_ns < at.time_ns) {
			at.time_ns = time_ns;
			first = cpu;
		}
	}
	if (first &&
	    opd_sideband_peek(&first->side, at.tgid, &perf->peek_scratch,
			      &region) == at.time_ns)
		opd_maps_map(&perf->maps, &at, &region);
}

static struct opd_thread *counted_thread(struct opd_perf *perf,
					 struct opd_live_thread *thread)
{
	if (!thread->counted || thread->counted_round != perf->round) {
		thread->counted = opd_threads_get(perf->pipeline.threads,
						  &thread->task,
						  thread->process->parent);
		thread->counted_round = perf->round;
	}
	return thread->counted;
}

static struct opd_image *vsyscall_image(struct opd_perf *perf)
{
	static const struct odb_image record = {
		.kind = ODB_IMAGE_VDSO,
		.path = "[vsyscall]",
		.problem = "the kernel lets nobody read this page",
	};

	if (!perf->vsyscall)
		perf->vsyscall = opd_images_get(perf->pipeline.images, &record);
	return perf->vsyscall;
}

static void place_in_process(struct opd_perf *perf,
			     struct opd_live_process *process, uint64_t address,
			     struct opd_sample *sample)
{
	sample->image = opd_maps_place(&perf->maps, process, sample->time_ns,
				       address, &sample->offset);
	if (!sample->image)
		opd_jit_place(perf->pipeline.jit, sample, process->exec_ns,
			      address);
}

/*
 * A sample whose mode and address disagree was taken at a crossing, or in
 * firmware or a guest. Nothing says whose address that is, so it has no image.
 */
static void place(struct opd_perf *perf, struct opd_live_process *process,
		  const struct opd_perf_sample *record,
		  struct opd_sample *sample)
{
	int mode = record->header.misc & PERF_RECORD_MISC_CPUMODE_MASK;
	uint64_t address = record->address;

	if (mode == PERF_RECORD_MISC_USER && address <= INT64_MAX) {
		place_in_process(perf, process, address, sample);
	} else if (mode == PERF_RECORD_MISC_KERNEL && address > INT64_MAX) {
		sample->image = opd_kernel_resolve(perf->pipeline.kernel,
						   address, sample->time_ns,
						   &sample->offset);
	} else if (mode == PERF_RECORD_MISC_USER &&
		   address - VSYSCALL_START < VSYSCALL_SIZE) {
		sample->image = vsyscall_image(perf);
		sample->offset = address - VSYSCALL_START;
	} else {
		sample->image = opd_images_unknown(perf->pipeline.images);
	}
}

bool opd_perf_place(struct opd_perf *perf, struct opd_live_thread *thread,
		    const struct opd_perf_sample *record,
		    struct opd_sample *ret)
{
	*ret = (struct opd_sample){
		.time_ns = record->time_ns,
		.weight = 1,
		.thread = thread ? counted_thread(perf, thread) : NULL,
	};
	if (!ret->thread)
		return false;

	struct opd_live_process *process = thread->process;
	if (process->program_state == OPD_PROGRAM_AWAITED && !process->space)
		foresee_program(perf, process);
	ret->application =
		opd_maps_application(&perf->maps, process, ret->time_ns);
	opd_jit_see(perf->pipeline.jit, ret->thread->process, process->exec_ns,
		    process->exec_ns);
	place(perf, process, record, ret);
	return true;
}

static void count_sample(struct opd_perf *perf, struct opd_perf_cpu *cpu,
			 const struct opd_perf_sample *record)
{
	struct opd_perf_event *event = opd_perf_event_of(perf, record->id);
	if (!event) { /* it bears the id of another profiler's counter */
		perf->pipeline.ledger->taken++;
		perf->pipeline.ledger->lost[ODB_LOSS_INVALID]++;
		return;
	}

	size_t index = event - perf->events;
	struct opd_live_thread *thread = find_thread(perf, record);
	event->taken++;
	if (thread && perf->overlapping &&
	    (is_echo(cpu, record) ||
	     is_surplus(perf, cpu, thread, index, record->id)))
		return;

	struct opd_sample sample;
	perf->pipeline.ledger->taken++;
	if (!opd_perf_place(perf, thread, record, &sample)) {
		perf->pipeline.ledger->lost[ODB_LOSS_MEMORY]++;
		return;
	}
	sample.cpu = cpu->number;
	sample.event = index;
	if (perf->config.stack_depth)
		opd_perf_trace(perf, thread->process, record, &sample);
	opd_counts_add(perf->pipeline.counts, &sample);
}

/* NULL if there is none before @time_ns. */
static const struct perf_event_header *
next_record(struct opd_perf *perf, struct opd_perf_cpu *cpu, uint64_t time_ns)
{
	if (cpu->lane)
		return opd_lane_next(cpu->lane, time_ns);
	if (cpu->samples.next_ns < time_ns)
		return opd_perf_ring_next(&cpu->samples, &perf->scratch);
	return NULL;
}

void opd_perf_read_samples(struct opd_perf *perf, struct opd_perf_cpu *cpu,
			   uint64_t time_ns)
{
	const struct perf_event_header *record;

	while ((record = next_record(perf, cpu, time_ns))) {
		if (record->type == PERF_RECORD_SAMPLE) {
			count_sample(perf, cpu, (const void *)record);
		} else if (record->type == PERF_RECORD_LOST) {
			cpu->loss_checks = OP_MAX(cpu->loss_checks, 1);
		} else if (record->type == PERF_RECORD_THROTTLE ||
			   record->type == PERF_RECORD_UNTHROTTLE) {
			opd_perf_count_throttling(perf, cpu, record);
		}
	}
}
