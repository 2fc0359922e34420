/* SPDX-License-Identifier: GPL-2.0-or-later */
/* From a specification to counters. */
#include <inttypes.h>
#include <string.h>

#include "libop/events/source.h"
#include "libop/settings.h"
#include "libutil/text.h"

/* The costly one is last. */
static const struct op_event_source *const sources[] = {
	&op_generic_events,
	&op_sysfs_events,
#ifdef HAVE_PERFMON_PFMLIB_PERF_EVENT_H
	&op_libpfm_events,
#endif
};

struct op_error *op_event_sources_list(const struct op_pmus *pmus,
				       op_event_visitor *visit, void *context)
{
	const struct op_event timer = op_event_timer(OP_DEFAULT_FREQUENCY_HZ);
	const struct op_event_info info = { .name = timer.name,
					    .description = timer.description,
					    .source = "timer" };

	OP_TRY(visit(context, &info));
	for (size_t i = 0; i < OP_COUNT(sources); i++)
		OP_TRY(sources[i]->list(pmus, visit, context));
	return NULL;
}

uint64_t op_event_least_period(const char *name)
{
	return strcasestr(name, "mis") || strcasestr(name, "refill") ?
		       OP_LEAST_RARE :
		       OP_LEAST_FREQUENT;
}

bool op_event_mask_is_plain(const struct op_event_spec *spec, uint64_t usual)
{
	uint64_t mask;

	return !*spec->mask ||
	       (op_parse_u64(spec->mask, 0, &mask) && (!mask || mask == usual));
}

static uint64_t default_period(const struct op_event *event)
{
	if (event->least_period >= OP_LEAST_FREQUENT)
		return 1000000;
	return event->least_period == OP_LEAST_RARE ? 10000 : 1;
}

static struct op_error *set_period(const struct op_event_spec *spec,
				   struct op_event *event)
{
	if (!event->least_period)
		event->least_period = op_event_least_period(event->name);
	event->period = spec->count ?: default_period(event);
	if (event->period > INT64_MAX)
		return op_error_new(0, "give a count below 2^63",
				    "the count of %s is too high", event->name);
	if (event->period >= event->least_period)
		return NULL;
	return op_error_advise(op_error_new(0, NULL,
					    "a count of %" PRIu64
					    " for %s could stall the machine",
					    event->period, event->name),
			       "the minimum is %" PRIu64, event->least_period);
}

static struct op_error *resolve_timer(const struct op_event_spec *spec,
				      struct op_event *ret)
{
	if (spec->count || !spec->kernel || !spec->user ||
	    !op_event_mask_is_plain(spec, 0))
		return op_error_new(
			0,
			"give --event=" OP_EVENT_TIMER
			", and set its rate with --frequency=HZ",
			"the timer has no count or mask, and samples both kernel and user code");
	*ret = op_event_timer(OP_DEFAULT_FREQUENCY_HZ);
	return NULL;
}

static struct op_error *find(const struct op_pmus *pmus,
			     const struct op_event_spec *spec,
			     struct op_event *event)
{
	for (size_t i = 0; i < OP_COUNT(sources) && !event->counter_count; i++)
		OP_TRY(op_error_wrap(sources[i]->find(pmus, spec, event),
				     "event %s", spec->name));
	return NULL;
}

/* Either the name is at fault, or only the mask. */
static struct op_error *not_found(const struct op_pmus *pmus,
				  const struct op_event_spec *spec)
{
	struct op_event_spec bare = *spec;
	struct op_event event = { 0 };

	*bare.mask = '\0';
	op_error_free(find(pmus, &bare, &event));
	if (!event.counter_count)
		return op_event_unknown(pmus, spec->name);
	return op_error_new(0, "give 0 as its mask",
			    "event %s has no unit mask '%s' on this machine",
			    spec->name, spec->mask);
}

/* A profile that leaves out some cores must say so. */
static void note_missing_cores(const struct op_pmus *pmus,
			       struct op_event *event)
{
	size_t length = strlen(event->description);

	if (event->counter_count >= pmus->count)
		return;
	for (size_t i = 0; i < pmus->count; i++)
		if (pmus->at[i].blank.type == event->counters[0].type)
			snprintf(event->description + length,
				 sizeof(event->description) - length,
				 ", not on every kind of core");
}

struct op_error *op_event_resolve_on(const struct op_pmus *pmus,
				     const struct op_event_spec *spec,
				     struct op_event *ret)
{
	struct op_event event = { .kernel = spec->kernel, .user = spec->user };

	if (op_event_names_match(spec->name, OP_EVENT_TIMER))
		return resolve_timer(spec, ret);
	memcpy(event.name, spec->name, sizeof(event.name));
	OP_TRY(find(pmus, spec, &event));
	if (!event.counter_count)
		return not_found(pmus, spec);
	OP_TRY(set_period(spec, &event));
	note_missing_cores(pmus, &event);
	*ret = event;
	return NULL;
}

struct op_error *op_event_resolve(const struct op_event_spec *spec,
				  struct op_event *ret)
{
	struct op_pmus pmus;

	op_pmus_read(OP_PMU_ROOT, &pmus);
	return op_event_resolve_on(&pmus, spec, ret);
}
