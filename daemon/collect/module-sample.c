/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "daemon/collect/module-sample.h"

#include <string.h>

#include "daemon/jit/jit.h"
#include "daemon/waits.h"
#include "libutil/clock.h"

static struct opd_thread *thread_of(const struct opd_module_sink *sink,
				    const struct oprofile_sample *record)
{
	/* Each CPU has its own, but they all have the same tid. */
	static const struct opd_task idle = { .name = "swapper" };
	struct opd_threads *threads = sink->pipeline->threads;

	if (record->flags & OPROFILE_SAMPLE_IDLE)
		return opd_threads_get(threads, &idle, 0);

	struct opd_task task = {
		.start_ns = record->thread_start_ns,
		.process_start_ns = record->process_start_ns,
		.tid = record->tid,
		.tgid = record->tgid,
	};

	memcpy(task.name, record->comm,
	       strnlen(record->comm, sizeof(task.name) - 1));
	return opd_threads_get(threads, &task, record->parent_tgid);
}

/* NULL stands for the one that @process last had. */
static struct opd_image *application_of(const struct opd_module_sink *sink,
					const struct oprofile_sample *record,
					struct opd_process *process)
{
	if (record->flags & OPROFILE_SAMPLE_KERNEL_THREAD)
		return opd_kernel_image(sink->pipeline->kernel);
	/* A sample from before an exec says nothing of the program after it. */
	if (!record->application && record->exec_id == process->exec_id)
		return NULL;
	process->exec_id = record->exec_id;
	return opd_module_files_find(sink->files, record->application);
}

static struct opd_image *vdso_of(struct opd_module_sink *sink, bool wide)
{
	if (!sink->vdso[wide])
		sink->vdso[wide] =
			opd_images_vdso(sink->pipeline->images, wide);
	return sink->vdso[wide];
}

/* *@offset comes in as the record's. NULL for generated code. */
static struct opd_image *image_of(struct opd_module_sink *sink,
				  const struct oprofile_sample *record,
				  uint64_t *offset)
{
	const struct opd_pipeline *pipeline = sink->pipeline;

	switch (record->code) {
	case OPROFILE_CODE_ANONYMOUS:
		return opd_module_moved_text(&sink->verdicts, pipeline->opener,
					     sink->files, record, offset);
	case OPROFILE_CODE_FILE:
		return opd_module_files_find(sink->files, record->image);
	case OPROFILE_CODE_VDSO:
		return vdso_of(sink, !(record->flags & OPROFILE_SAMPLE_32BIT));
	case OPROFILE_CODE_KERNEL:
		return opd_kernel_resolve(pipeline->kernel, record->offset,
					  record->time_ns, offset);
	default:
		return opd_images_unknown(pipeline->images);
	}
}

static void place(struct opd_module_sink *sink,
		  const struct oprofile_sample *record,
		  struct opd_sample *sample)
{
	struct opd_process *process = sample->thread->process;
	struct opd_jit *jit = sink->pipeline->jit;

	/* All that is known of an exec is that it came after the last sample.
	 */
	opd_jit_see(jit, process, record->exec_id, process->sampled_ns);
	process->sampled_ns = record->time_ns;
	sample->application = application_of(sink, record, process);
	sample->image = image_of(sink, record, &sample->offset);
	if (!sample->image)
		opd_jit_place(jit, sample, record->exec_id, record->offset);
}

/* A wait is spread over its seconds, so a false end could take years. */
static bool is_ahead(uint64_t time_ns)
{
	return time_ns > op_monotonic_ns() + OP_NS_PER_S;
}

static void count_wait(const struct opd_module_sink *sink,
		       const struct oprofile_sample *record,
		       const struct opd_sample *sample)
{
	const struct opd_pipeline *pipeline = sink->pipeline;
	const struct oprofile_wait *times = (const void *)(record + 1);
	if (record->record.size < sizeof(*record) + sizeof(*times) ||
	    is_ahead(OP_MAX(times->began_ns, times->woken_ns)) ||
	    is_ahead(record->time_ns)) {
		pipeline->ledger->lost[ODB_LOSS_INVALID]++;
		return;
	}

	struct opd_site *site = sample->stack ? opd_site_new(sample) : NULL;
	struct opd_wait wait = {
		.kind = ODB_WAIT_BLOCKED,
		.start_ns = times->began_ns,
		.end_ns = times->woken_ns,
		.weight_ns = times->blocked_ns,
		.site = site,
		.thread = sample->thread,
		.application = sample->application,
		.cpu = sample->cpu,
	};

	/* The ledger gets each of its two parts in place of the record. */
	pipeline->ledger->taken--;
	opd_waits_count(pipeline, sink->collector, &wait);
	wait.kind = ODB_WAIT_PREEMPTED;
	wait.start_ns = times->woken_ns;
	wait.end_ns = record->time_ns;
	wait.weight_ns = times->runnable_ns;
	opd_waits_count(pipeline, sink->collector, &wait);
	opd_site_free(site);
}

static bool has_known_event(const struct opd_collector *collector,
			    const struct oprofile_sample *record)
{
	size_t count = collector->event_count;

	if (record->flags & OPROFILE_SAMPLE_WAIT)
		return odb_event_is_wait(&collector->events[count - 1]);
	return record->event < count;
}

static const void *words_of(const struct oprofile_sample *record)
{
	return (const char *)record + offsetof(struct oprofile_sample, image);
}

/* Only if the record alone says where the sample belongs. */
static void remember(const struct opd_module_sink *sink,
		     struct opd_module_origin *origin,
		     const struct oprofile_sample *record,
		     const struct opd_sample *sample)
{
	if ((record->code != OPROFILE_CODE_FILE &&
	     record->code != OPROFILE_CODE_KERNEL) ||
	    !record->application ||
	    record->flags & OPROFILE_SAMPLE_KERNEL_THREAD || !sample->thread ||
	    sample->thread->retry_ns)
		return;
	memcpy(origin->words, words_of(record), sizeof(origin->words));
	origin->shortcut = opd_counts_shortcut(sink->pipeline->counts);
	origin->image = sample->image;
	origin->process = sample->thread->process;
}

static bool repeat(const struct opd_module_sink *sink,
		   const struct opd_module_origin *origin,
		   const struct oprofile_sample *record, uint32_t cpu)
{
	const struct opd_pipeline *pipeline = sink->pipeline;
	uint64_t offset = record->offset;

	if (memcmp(origin->words, words_of(record), sizeof(origin->words)) !=
		    0 ||
	    (record->code == OPROFILE_CODE_KERNEL &&
	     opd_kernel_resolve(pipeline->kernel, record->offset,
				record->time_ns, &offset) != origin->image) ||
	    !opd_counts_repeat(pipeline->counts, &origin->shortcut, offset,
			       cpu))
		return false;
	origin->process->sampled_ns = record->time_ns;
	origin->process->exec_id = record->exec_id;
	return true;
}

static void add_anew(struct opd_module_sink *sink,
		     struct opd_module_origin *origin,
		     const struct oprofile_sample *record, uint32_t cpu)
{
	if (!has_known_event(sink->collector, record) ||
	    record->time_ns > INT64_MAX) {
		sink->pipeline->ledger->lost[ODB_LOSS_INVALID]++;
		return;
	}

	struct opd_sample sample = {
		.time_ns = record->time_ns,
		.weight = 1,
		.offset = record->offset,
		.thread = thread_of(sink, record),
		.cpu = cpu,
		.event = record->event,
	};

	if (sample.thread)
		place(sink, record, &sample);
	else
		sample.image = opd_images_unknown(sink->pipeline->images);
	if (sample.image->record.kind == ODB_IMAGE_UNKNOWN)
		sample.offset = 0;
	if (sample.thread && sink->stacks)
		opd_module_stacks_trace(sink->stacks, record, &sample);
	if (record->flags & OPROFILE_SAMPLE_WAIT) {
		count_wait(sink, record, &sample);
		return;
	}
	opd_counts_add(sink->pipeline->counts, &sample);
	if (!sink->stacks)
		remember(sink, origin, record, &sample);
}

void opd_module_sink_add(struct opd_module_sink *sink,
			 const struct oprofile_sample *record, uint32_t cpu)
{
	uint64_t mix = (record->image << 32) +
		       record->tid * (uint64_t)OPD_EVENTS_MAX + record->event;
	struct opd_module_origin *origin =
		&sink->origins[mix * 0x9e3779b97f4a7c15ULL >>
			       (64 - OPD_ORIGIN_BITS)];

	if (sink->stacks || record->time_ns > INT64_MAX ||
	    !repeat(sink, origin, record, cpu))
		add_anew(sink, origin, record, cpu);
}

void opd_module_sink_release(struct opd_module_sink *sink)
{
	opd_module_stacks_close(sink->stacks);
	opd_image_put(sink->vdso[false]);
	opd_image_put(sink->vdso[true]);
	op_map_release(&sink->verdicts, free);
	opd_module_files_free(sink->files);
}
