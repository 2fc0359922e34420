/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "libop/events/choice.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "libop/events/cpu.h"
#include "libop/events/probe.h"
#include "libop/events/source.h"
#include "libop/settings.h"
#include "libutil/clock.h"
#include "libutil/file.h"

#define TIMER_PARAMETER "/sys/module/oprofile/parameters/timer"
#define TIMER_FORCED "the module was loaded with timer=1"

#ifdef __aarch64__
#define CYCLES "CPU_CYCLES"
#else
#define CYCLES "CPU_CLK_UNHALTED"
#endif

static bool timer_is_forced(void)
{
	OP_AUTO(free) char *text = NULL;

	op_error_free(op_file_read(TIMER_PARAMETER, 64, &text, NULL));
	return text && *text != '0' && *text != 'N';
}

/* Another period is another event, so it must not vary from run to run. */
static uint64_t cycles_period(const struct op_event *event,
			      uint64_t frequency_hz)
{
	struct op_cpu cpu;
	uint64_t unit = 1;

	op_cpu_read(&cpu);

	uint64_t period = (cpu.khz ?: op_probe_khz()) * 1000 / frequency_hz;
	while (period / unit >= (cpu.khz ? 100 : 10))
		unit *= 10;
	period = (period + unit / 2) / unit * unit;
	return period ? OP_MAX(period, event->least_period) : event->period;
}

/* What speaks against the cycle counter, or NULL. */
static const char *try_cycles(uint64_t frequency_hz, struct op_event *event)
{
	const struct op_event_spec spec = { CYCLES, 0, "", true, true };

	if (timer_is_forced())
		return TIMER_FORCED;

	OP_AUTO(op_error_free)
	struct op_error *err = op_event_resolve(&spec, event);
	if (err)
		return "the kernel's description of the cycle counter is faulty";

	struct op_probe probe = op_event_probe(event);
	if (probe.code == ENOENT)
		return "this machine has no cycle counter";
	if (probe.code)
		return "the cycle counter cannot be opened for sampling";
	if (!probe.overflowed)
		return "the cycle counter opens, but gives no samples";
	event->period = cycles_period(event, frequency_hz);
	return NULL;
}

struct op_event op_event_default(uint64_t frequency_hz,
				 struct op_error **why_timer)
{
	struct op_event cycles = { 0 };
	const char *obstacle = try_cycles(frequency_hz, &cycles);

	if (!obstacle)
		return cycles;
	if (why_timer)
		*why_timer =
			op_error_new(0, NULL, "using the timer: %s", obstacle);
	return op_event_timer(frequency_hz);
}

/* Permission is left to the collector, which may have more, or do with less. */
static struct op_error *check_opens(const struct op_event *event)
{
	struct op_pmus pmus;

	if (event->counters[0].type == PERF_TYPE_SOFTWARE)
		return NULL;

	int code = op_event_try(event);
	op_pmus_read(OP_PMU_ROOT, &pmus);
	if (!code || (op_event_is_forbidden(code) &&
		      (pmus.count || !op_event_needs_pmu(event))))
		return NULL;
	return op_event_explain(event, code);
}

static struct op_error *check_allowed(const struct op_event *event)
{
	if (!event->timer && timer_is_forced())
		return op_error_new(
			0,
			"use --event=default, or run opcontrol --deinit and load the module without timer=1",
			"cannot count event %s: " TIMER_FORCED, event->name);
	if (!event->kernel && op_event_only_in_kernel(event))
		return op_error_new(0, "give 1 in its KERNEL field",
				    "event %s happens only in the kernel",
				    event->name);
	return NULL;
}

static struct op_error *prove_cycles(const struct op_event_spec *spec,
				     uint64_t frequency_hz,
				     struct op_event *event)
{
	struct op_probe probe = op_event_probe(event);

	if (!probe.code && !probe.overflowed)
		return op_error_new(
			0, "use --event=default, which falls back on the timer",
			"cannot count event %s: its counter opens, but gives no samples",
			event->name);
	if (!spec->count)
		event->period = cycles_period(event, frequency_hz);
	return NULL;
}

static struct op_error *choose_one(const char *text, uint64_t frequency_hz,
				   struct op_event *event,
				   struct op_error **why_timer)
{
	struct op_event_spec spec = { 0 };

	if (strcmp(text, "default") == 0) {
		*event = op_event_default(frequency_hz, why_timer);
		return NULL;
	}
	OP_TRY(op_event_parse(text, &spec));
	OP_TRY(op_event_resolve(&spec, event));
	OP_TRY(check_allowed(event));
	OP_TRY(check_opens(event));
	if (event->clock && !spec.count)
		event->period = OP_NS_PER_S / frequency_hz;
	if (op_event_is_cycles(event->name) && !*event->unit_mask_text)
		return prove_cycles(&spec, frequency_hz, event);
	return NULL;
}

/* Reports could not tell the two apart, and would count everything twice. */
static struct op_error *check_new(const struct op_event_choice *choice,
				  const struct op_event *event)
{
	for (const struct op_event *old = choice->events; old < event; old++)
		if (strcmp(old->name, event->name) == 0 &&
		    old->period == event->period &&
		    old->unit_mask == event->unit_mask &&
		    old->counters[0].config == event->counters[0].config &&
		    ((old->kernel && event->kernel) ||
		     (old->user && event->user)))
			return op_error_new(0, "give it once",
					    "event %s is given twice",
					    event->name);
	return NULL;
}

struct op_error *op_events_choose(const struct op_strings *specs,
				  uint64_t frequency_hz,
				  struct op_event_choice *ret,
				  struct op_error **why_timer)
{
	ret->count = 0;
	if (specs->count > OP_EVENTS_MAX)
		return op_error_new(0, "give fewer",
				    "at most %d events can be recorded at once",
				    OP_EVENTS_MAX);
	op_vec_for_each(text, specs) {
		struct op_event *event = &ret->events[ret->count++];

		OP_TRY(choose_one(*text, frequency_hz, event, why_timer));
		OP_TRY(check_new(ret, event));
	}
	if (!ret->count)
		ret->events[ret->count++] =
			op_event_default(frequency_hz, why_timer);
	return NULL;
}

struct op_error *op_events_check(const struct op_strings *specs)
{
	struct op_event_choice choice = { 0 };

	return specs->count ? op_events_choose(specs, OP_DEFAULT_FREQUENCY_HZ,
					       &choice, NULL) :
			      NULL;
}

const char *op_event_spell(const struct op_event *event,
			   char buffer[OP_EVENT_SPEC_MAX])
{
	snprintf(buffer, OP_EVENT_SPEC_MAX, "%s:%" PRIu64 ":%" PRIu64 ":%d:%d",
		 event->name, event->timer ? 0 : event->period,
		 event->unit_mask, event->kernel, event->user);
	return buffer;
}

void op_events_print(FILE *out, const struct op_event_choice *choice)
{
	char spec[OP_EVENT_SPEC_MAX];

	for (size_t i = 0; i < choice->count; i++)
		fprintf(out, "%s%s", i ? " " : "",
			op_event_spell(&choice->events[i], spec));
}
