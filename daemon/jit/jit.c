/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "daemon/jit/jit.h"

#include <inttypes.h>

#include "daemon/jit/runtime.h"
#include "libutil/clock.h"
#include "libutil/map.h"
#include "libutil/text.h"

#define BUSY_PERIOD_NS (100 * OP_NS_PER_MS)
#define ALERT_PERIOD_NS (250 * OP_NS_PER_MS)
#define ALERT_NS (2 * OP_NS_PER_S)
#define STOPPED_PERIOD_NS OP_NS_PER_S
/* Samples this close in time are counted together. */
#define SLICE_MS 100
/* What all runtimes may add to images/: so much at once, and then per second.
 */
#define ROOM_MAX (256ULL << 20)
#define ROOM_PER_S 4096
/* Beyond one for each file, the windows that are read in a round. */
#define WINDOWS 16
#define THOROUGH_WINDOWS 512

struct opd_jit {
	struct opd_jit_common common;
	struct opd_images *images;
	struct op_map by_process;
	struct opd_runtime *slots[OPD_RUNTIME_SLOTS];
	uint64_t polled_ns, alert_until_ns;
	bool busy;
};

struct key {
	uint64_t tgid, start_ns;
};

struct opd_jit *opd_jit_new(struct opd_images *images,
			    struct opd_opener *opener,
			    const struct op_warnings *log)
{
	struct opd_jit *jit = calloc(1, sizeof(*jit));

	if (jit) {
		jit->images = images;
		jit->common.opener = opener;
		jit->common.log = log;
		jit->common.room = jit->common.share = ROOM_MAX;
		opd_calendar_check(&jit->common.calendar);
	}
	return jit;
}

static void drop(struct opd_jit *jit, struct opd_runtime *runtime)
{
	const struct key key = { runtime->tgid, runtime->start_ns };

	op_map_remove(&jit->by_process, &key, sizeof(key));
	jit->slots[runtime->slot] = NULL;
	opd_runtime_free(runtime);
}

void opd_jit_free(struct opd_jit *jit)
{
	if (!jit)
		return;
	op_map_for_each(entry, &jit->by_process)
		drop(jit, entry->value);
	op_map_release(&jit->by_process, NULL);
	free(jit);
}

/* If there is none, the runtime that has been idle longest gives way. */
static uint32_t free_slot(struct opd_jit *jit)
{
	uint32_t oldest = 0;

	for (uint32_t i = 0; i < OPD_RUNTIME_SLOTS; i++) {
		if (!jit->slots[i])
			return i;
		if (jit->slots[i]->sampled_ns < jit->slots[oldest]->sampled_ns)
			oldest = i;
	}
	drop(jit, jit->slots[oldest]);
	return oldest;
}

static struct opd_runtime *runtime_of(struct opd_jit *jit,
				      const struct opd_process *process)
{
	const struct key key = { process->tgid, process->start_ns };
	struct opd_runtime *runtime = op_map_ensure(
		&jit->by_process, &key, sizeof(key), sizeof(*runtime));
	if (!runtime || runtime->common)
		return runtime;

	runtime->common = &jit->common;
	runtime->tgid = process->tgid;
	runtime->start_ns = process->start_ns;
	runtime->program = process->program;
	runtime->slot = free_slot(jit);
	jit->slots[runtime->slot] = runtime;
	opd_runtime_begin(runtime,
			  OP_MAX(process->start_ns, process->program_ns));
	return runtime;
}

static struct opd_image *new_image(struct opd_jit *jit,
				   const struct opd_runtime *runtime,
				   const struct opd_sample *sample)
{
	const struct opd_image *application =
		sample->application ?: sample->thread->process->application;
	uint64_t start_ms =
		opd_calendar_ms(&jit->common.calendar, runtime->map.since_ns);
	if (runtime->earlier)
		start_ms =
			OP_MAX(start_ms,
			       runtime->earlier->record.process_start_ms + 1);

	OP_AUTO(free)
	char *path = op_format("anon (tgid:%u %s)", runtime->tgid,
			       application && application->record.kind ==
						       ODB_IMAGE_FILE ?
				       op_base_name(application->record.path) :
			       sample->thread->record.name ?:
							     "");
	OP_AUTO(free)
	char *names = op_format("%u-%" PRIu64 ODB_GENERATED_SUFFIX,
				runtime->tgid, start_ms);
	const struct odb_image record = { .kind = ODB_IMAGE_ANONYMOUS,
					  .path = path,
					  .symbols = names,
					  .tgid = runtime->tgid,
					  .process_start_ms = start_ms };
	OP_AUTO(opd_image_put)
	struct opd_image *image =
		path && names ? opd_images_get(jit->images, &record) : NULL;
	return image && image->record.symbols ? OP_MOVE(image) : NULL;
}

void opd_jit_see(struct opd_jit *jit, struct opd_process *process,
		 uint64_t program, uint64_t since_ns)
{
	if (program <= process->program)
		return;
	process->program = program;
	process->program_ns = since_ns;

	const struct key key = { process->tgid, process->start_ns };
	struct opd_runtime *runtime =
		op_map_get(&jit->by_process, &key, sizeof(key));
	if (runtime && program > runtime->program) {
		runtime->program = program;
		opd_runtime_exec(runtime,
				 OP_MAX(since_ns, runtime->sampled_ns));
	}
}

/* The module's rings are read one by one, so a sample can be overtaken. */
static struct opd_image *image_of(struct opd_jit *jit,
				  struct opd_runtime *runtime,
				  const struct opd_sample *sample,
				  uint64_t program)
{
	if (program < runtime->program)
		return runtime->earlier;
	if (!runtime->image)
		runtime->image = new_image(jit, runtime, sample);
	runtime->sampled_ns = OP_MAX(runtime->sampled_ns, sample->time_ns);
	runtime->unchecked = true;
	return runtime->image;
}

void opd_jit_place(struct opd_jit *jit, struct opd_sample *sample,
		   uint64_t program, uint64_t address)
{
	struct opd_runtime *runtime = runtime_of(jit, sample->thread->process);

	jit->busy = true;
	sample->image = runtime ? image_of(jit, runtime, sample, program) :
				  NULL;
	if (!sample->image) {
		sample->image = opd_images_unknown(jit->images);
		return;
	}
	sample->offset = address;
	sample->date_ms =
		opd_calendar_ms(&jit->common.calendar, sample->time_ns);
	if (opd_runtime_is_timed(runtime))
		sample->slice = sample->date_ms / SLICE_MS;
}

void opd_jit_alert(struct opd_jit *jit)
{
	jit->alert_until_ns = op_monotonic_ns() + ALERT_NS;
}

uint64_t opd_jit_due_ns(const struct opd_jit *jit, bool sampling)
{
	if (!sampling && !jit->by_process.count)
		return UINT64_MAX;
	if (jit->busy)
		return jit->polled_ns + BUSY_PERIOD_NS;
	if (!sampling)
		return jit->polled_ns + STOPPED_PERIOD_NS;
	return jit->polled_ns < jit->alert_until_ns ?
		       jit->polled_ns + ALERT_PERIOD_NS :
		       UINT64_MAX;
}

/* No expiry frees the names of a program that runs on. */
static uint64_t share_left(const struct opd_jit *jit)
{
	const struct opd_budget budget = opd_images_budget(jit->images);
	uint64_t left = opd_budget_for_names(&budget);

	op_map_for_each(entry, &jit->by_process) {
		const struct opd_runtime *runtime = entry->value;

		left -= OP_MIN(left, runtime->kept_bytes);
	}
	return left;
}

void opd_jit_poll(struct opd_jit *jit, bool thorough)
{
	struct opd_jit_common *common = &jit->common;
	uint64_t now_ns = op_monotonic_ns();
	uint64_t seconds = now_ns / OP_NS_PER_S - jit->polled_ns / OP_NS_PER_S;

	common->room = OP_MIN(common->room + seconds * ROOM_PER_S, ROOM_MAX);
	common->share = share_left(jit);
	common->windows = thorough ? THOROUGH_WINDOWS : WINDOWS;
	opd_calendar_check(&common->calendar);
	jit->busy = false;
	op_map_for_each(entry, &jit->by_process) {
		if (opd_runtime_poll(entry->value, thorough))
			jit->busy |= opd_runtime_is_busy(entry->value, now_ns);
		else
			drop(jit, entry->value);
	}
	jit->polled_ns = op_monotonic_ns();
}
