/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Puts in the ledger the samples that were dropped, and the time unsampled. */
#include "daemon/collect/perf.h"
#include "libutil/clock.h"

#define LONGEST_TICK_NS (10 * OP_NS_PER_MS)
/*
 * A process that ends leaves part of a period unsampled. Only of a clock faster
 * than this is that too little to be taken for a late timer.
 */
#define FAST_CLOCK_NS (OP_NS_PER_MS / 10)
/* Counters are read one after another, so less than this share means nothing.
 */
#define NOISE_DIVISOR 50

struct throttle_record {
	struct perf_event_header header;
	uint64_t time_ns, id, stream_id;
};

/** Of one event, over all its counters. */
struct times {
	uint64_t wanted_ns, running_ns;
};

/* An inherited event writes through the one that we opened, and loses there. */
static void count_lost(struct opd_perf *perf, struct opd_perf_event *event,
		       struct opd_perf_counter *counter)
{
	struct odb_ledger *ledger = perf->pipeline.ledger;
	struct opd_perf_reading now;

	if (!opd_perf_read(counter->fd, &now) || now.lost <= counter->lost)
		return;
	event->taken += now.lost - counter->lost;
	ledger->taken += now.lost - counter->lost;
	ledger->lost[ODB_LOSS_OVERFLOW] += now.lost - counter->lost;
	counter->lost = now.lost;
}

void opd_perf_count_lost(struct opd_perf *perf, struct opd_perf_cpu *cpu)
{
	op_vec_for_each(source, &cpu->sources)
		for (size_t i = 0; i < perf->config.event_count; i++)
			count_lost(perf, &perf->events[i],
				   &source->counters[i]);
}

/* The ledger has one time for all events: their mean. */
static void add_unsampled(struct opd_perf *perf, uint64_t time_ns)
{
	perf->pipeline.ledger->throttled_ns +=
		time_ns / perf->config.event_count;
}

/* A task's event is let go at the next tick, but tells so only when it runs. */
void opd_perf_count_throttling(struct opd_perf *perf, struct opd_perf_cpu *cpu,
			       const struct perf_event_header *record)
{
	const struct throttle_record *throttle = (const void *)record;
	struct opd_perf_event *event = opd_perf_event_of(perf, throttle->id);
	if (!event)
		return;

	bool of_tasks = perf->config.target || perf->config.cgroup_fd;
	uint64_t *since_ns = &cpu->throttled_ns[event - perf->events];
	if (*since_ns && throttle->time_ns > *since_ns) {
		uint64_t time_ns =
			OP_MIN(throttle->time_ns - *since_ns,
			       of_tasks ? LONGEST_TICK_NS : UINT64_MAX);

		event->throttled_ns += time_ns;
		add_unsampled(perf, time_ns);
	}
	*since_ns = record->type == PERF_RECORD_THROTTLE ? throttle->time_ns :
							   0;
}

/* A thread's counter is enabled wherever the thread runs, but runs on one CPU.
 */
static void add_thread_times(const struct opd_perf *perf, size_t source,
			     size_t event, struct times *times)
{
	struct opd_perf_reading now;
	uint64_t enabled_ns = UINT64_MAX;

	op_vec_for_each(cpu, &perf->cpus) {
		if (opd_perf_read(cpu->sources.at[source].counters[event].fd,
				  &now)) {
			enabled_ns = OP_MIN(enabled_ns, now.enabled_ns);
			times->running_ns += now.running_ns;
		}
	}
	if (enabled_ns != UINT64_MAX)
		times->wanted_ns += enabled_ns;
}

static struct times read_times(const struct opd_perf *perf, size_t event)
{
	struct times times = { 0 };
	struct opd_perf_reading now;

	if (perf->config.target) {
		for (size_t i = 0; i < perf->cpus.at->sources.count; i++)
			add_thread_times(perf, i, event, &times);
		return times;
	}
	op_vec_for_each(cpu, &perf->cpus) {
		if (cpu->sources.count &&
		    opd_perf_read(cpu->sources.at->counters[event].fd, &now)) {
			times.wanted_ns += now.enabled_ns;
			times.running_ns += now.running_ns;
		}
	}
	return times;
}

/*
 * A timer that fires late skips the periods that have passed, and the kernel
 * says nothing. That shows only where every firing gives a sample.
 */
static bool shows_lateness(const struct opd_perf *perf,
			   const struct op_event *event)
{
	return event->clock && event->period < FAST_CLOCK_NS && event->kernel &&
	       event->user && !perf->overlapping;
}

static void count_missed(struct opd_perf *perf, size_t index)
{
	struct opd_perf_event *event = &perf->events[index];
	bool timed = shows_lateness(perf, &event->event);
	if (!timed && event->event.counters->type == PERF_TYPE_SOFTWARE)
		return; /* it never waits for a counter */

	struct times times = read_times(perf, index);
	uint64_t known_ns =
		event->missed_ns + (timed ? event->taken * event->event.period +
						    event->throttled_ns :
					    times.running_ns);
	if (times.wanted_ns <= known_ns ||
	    times.wanted_ns - known_ns + event->missed_ns <
		    times.wanted_ns / NOISE_DIVISOR)
		return;
	event->missed_ns += times.wanted_ns - known_ns;
	add_unsampled(perf, times.wanted_ns - known_ns);
}

void opd_perf_count_missed(struct opd_perf *perf)
{
	for (size_t i = 0; i < perf->config.event_count; i++)
		count_missed(perf, i);
}
