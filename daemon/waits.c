/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "daemon/waits.h"

/* A date finds generated code only for a wait that began about then. */
#define DATED_NS 1000000

struct opd_site {
	unsigned int holders;
	uint64_t time_ns;
	struct opd_image *application;
	enum opd_cut cut;
	size_t count;
	struct opd_frame frames[];
};

void opd_waits_add_events(struct opd_collector *collector,
			  const char *description)
{
	struct odb_event event = {
		.name = ODB_OFF_CPU,
		.description = description ?: "Microseconds spent waiting",
		.period = ODB_OFF_CPU_PERIOD_NS,
		.unit = ODB_UNIT_NANOSECONDS,
		.unit_mask = ODB_WAIT_BLOCKED,
		.unit_mask_text = "blocked",
		.exclude_kernel = description != NULL,
	};

	collector->events[collector->event_count++] = event;
	event.unit_mask = ODB_WAIT_PREEMPTED;
	event.unit_mask_text = "preempted";
	collector->events[collector->event_count++] = event;
}

struct opd_site *opd_site_new(const struct opd_sample *sample)
{
	const struct opd_stack *stack = sample->stack;
	struct opd_site *site =
		malloc(sizeof(*site) + stack->count * sizeof(*site->frames));
	if (!site)
		return NULL;

	site->holders = 1;
	site->time_ns = sample->time_ns;
	site->application = sample->application;
	if (site->application)
		opd_image_hold(site->application);
	site->cut = stack->cut;
	site->count = stack->count;
	for (size_t i = 0; i < stack->count; i++) {
		site->frames[i] = stack->frames[i];
		opd_image_hold(site->frames[i].image);
	}
	return site;
}

struct opd_site *opd_site_share(struct opd_site *site)
{
	site->holders++;
	return site;
}

void opd_site_free(struct opd_site *site)
{
	if (!site || --site->holders)
		return;
	for (size_t i = 0; i < site->count; i++)
		opd_image_put(site->frames[i].image);
	opd_image_put(site->application);
	free(site);
}

bool opd_site_extends(const struct opd_site *site, const struct opd_site *outer)
{
	if (site->count < outer->count || site->cut != outer->cut)
		return false;

	const struct opd_frame *frames =
		site->frames + site->count - outer->count;
	for (size_t i = 0; i < outer->count; i++)
		if (frames[i].image != outer->frames[i].image ||
		    frames[i].offset != outer->frames[i].offset)
			return false;
	return true;
}

static uint64_t round_weight(const struct opd_wait *wait)
{
	uint64_t dither = opd_scramble(wait->start_ns);

	return (wait->weight_ns + dither % ODB_OFF_CPU_PERIOD_NS) /
	       ODB_OFF_CPU_PERIOD_NS;
}

static void place_at(const struct opd_site *site, struct opd_stack *stack,
		     struct opd_sample *sample)
{
	bool dated = sample->time_ns < site->time_ns + DATED_NS;

	stack->cut = site->cut;
	stack->count = site->count;
	memcpy(stack->frames, site->frames,
	       site->count * sizeof(*site->frames));
	for (size_t i = 0; !dated && i < site->count; i++)
		stack->frames[i].date_ms = stack->frames[i].slice = 0;

	sample->image = stack->frames->image;
	sample->offset = stack->frames->offset;
	sample->date_ms = stack->frames->date_ms;
	sample->slice = stack->frames->slice;
	sample->application = site->application;
	sample->stack = stack;
}

void opd_waits_count(const struct opd_pipeline *pipeline,
		     const struct opd_collector *collector,
		     const struct opd_wait *wait)
{
	struct opd_stack stack;
	struct opd_sample sample = {
		.time_ns = wait->start_ns,
		.length_ns =
			wait->end_ns - OP_MIN(wait->start_ns, wait->end_ns),
		.weight = round_weight(wait),
		.image = opd_images_unknown(pipeline->images),
		.application = wait->application,
		.thread = wait->thread,
		.cpu = wait->cpu,
		.event = collector->event_count - OPD_WAIT_EVENTS +
			 (wait->kind == ODB_WAIT_PREEMPTED),
	};
	if (!sample.weight)
		return;

	if (wait->site)
		place_at(wait->site, &stack, &sample);
	pipeline->ledger->taken++;
	opd_counts_add(pipeline->counts, &sample);
}
