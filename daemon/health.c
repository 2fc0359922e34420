/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "daemon/health.h"

#include <string.h>

#include "libdb/throttle.h"
#include "libutil/clock.h"
#include "libutil/text.h"

/* With less than both of these, silence proves nothing. */
#define LEAST_SAMPLED_NS (2 * OP_NS_PER_S)
#define LEAST_BUSY_NS OP_NS_PER_S

void opd_health_update(struct opd_health *health, bool running)
{
	uint64_t now_ns = op_monotonic_ns();
	uint64_t busy_ns = opd_machine_busy_ns() ?: now_ns;

	if (health->last_ns) {
		health->sampled_ns += now_ns - health->last_ns;
		health->busy_ns +=
			busy_ns - OP_MIN(busy_ns, health->last_busy_ns);
	}
	health->last_ns = running ? now_ns : 0;
	health->last_busy_ns = running ? busy_ns : 0;
}

bool opd_health_saw_load(const struct opd_health *health)
{
	return health->sampled_ns >= LEAST_SAMPLED_NS &&
	       health->busy_ns >= LEAST_BUSY_NS;
}

static const char *silence_remedy(const struct odb_event *event)
{
	if (event->unit == ODB_UNIT_NANOSECONDS)
		return "check that what is recorded does any work";
	if (event->exclude_kernel)
		return "give a smaller count, see with ocount whether it happens in user code, or use the event " OP_EVENT_TIMER;
	return "give a smaller count, see with ocount whether it happens at all, or use the event " OP_EVENT_TIMER;
}

/* Where waits are recorded, they say why a clock is silent. */
static bool may_be_silent(const struct opd_collector *collector,
			  const struct odb_event *event)
{
	return event->unit == ODB_UNIT_NANOSECONDS &&
	       odb_event_is_wait(
		       &collector->events[collector->event_count - 1]);
}

static struct op_error *silence(const struct opd_health *health,
				const struct opd_collector *collector)
{
	const struct odb_event *last = NULL;
	OP_AUTO(free) char *names = NULL;

	if (!opd_health_saw_load(health))
		return NULL;
	for (size_t i = 0; i < collector->event_count; i++) {
		if (health->samples[i] ||
		    may_be_silent(collector, &collector->events[i]))
			continue;

		OP_AUTO(free) char *before = OP_MOVE(names);
		last = &collector->events[i];
		names = op_format("%s%s%s", before ?: "", before ? ", " : "",
				  last->name);
	}
	if (!last || !names)
		return NULL;

	bool several = strcmp(names, last->name) != 0;
	return op_error_new(
		0, silence_remedy(last),
		"event%s %s %s recorded nothing in %.0f s, though the machine was busy",
		several ? "s" : "", names, several ? "have" : "has",
		(double)health->sampled_ns / OP_NS_PER_S);
}

void opd_health_warn(const struct opd_health *health,
		     const struct opd_collector *collector,
		     const struct opd_machine *machine,
		     const struct odb_ledger *pending,
		     const struct op_warnings *to)
{
	struct odb_ledger ledger = health->committed;
	const struct odb_exposure exposure = {
		.event = collector->events,
		.event_count = collector->event_count,
		.cpu_khz = machine->cpu.khz,
		.cpu_ns =
			(double)health->sampled_ns * (double)machine->cpu_count,
	};

	odb_ledger_add(&ledger, pending);
	op_warn(to, silence(health, collector));
	op_warn(to, odb_throttle_warning("sampling", &ledger, &exposure));
}
