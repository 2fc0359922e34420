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
/* Counters are read one after another, so less than these means nothing.
 */
#define NOISE_DIVISOR 50
#define NOISE_NS (10 * OP_NS_PER_MS)
/* Less than this share of the time is not worth a line of its own. */
#define TOLD_DIVISOR 10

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
		perf->pipeline.ledger->throttled_ns += time_ns;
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

static bool is_fast_clock(const struct op_event *event)
{
	return event->clock && event->period < FAST_CLOCK_NS;
}

/* A clock that leaves out some code fires there too, but gives no sample. */
static bool is_partial_clock(const struct op_event *event)
{
	return event->clock && !(event->kernel && event->user);
}

/*
 * The time that the event @index did not cover, of *@wanted_ns. A timer that
 * fires late skips the periods that have passed, and the kernel says nothing.
 */
static uint64_t find_missed_ns(const struct opd_perf *perf, size_t index,
			       uint64_t *wanted_ns)
{
	const struct opd_perf_event *event = &perf->events[index];
	bool timed = is_fast_clock(&event->event);
	if (!timed && event->event.counters->type == PERF_TYPE_SOFTWARE)
		return 0; /* it never waits for a counter */

	struct times times = read_times(perf, index);
	uint64_t covered_ns = timed ? event->taken * event->event.period +
					      event->throttled_ns :
				      times.running_ns;

	*wanted_ns = times.wanted_ns;
	return times.wanted_ns - OP_MIN(covered_ns, times.wanted_ns);
}

static struct op_error *explain_missed(const struct op_event *event,
				       double percent)
{
	if (!event->clock)
		return op_error_new(
			0,
			"give fewer events, or end whatever else uses the counters",
			"%s had no counter for %.0f%% of the time", event->name,
			percent);
	return op_error_new(
		0, "use a lower --frequency, or a larger count",
		"%s gave no sample in %.0f%% of its periods: %sits interrupts take longer here than the period of %.3g us",
		event->name, percent,
		is_partial_clock(event) ?
			"they fell in code that is not sampled, or " :
			"",
		(double)event->period / 1000);
}

static void count_missed(struct opd_perf *perf, size_t index)
{
	struct opd_perf_event *event = &perf->events[index];
	uint64_t wanted_ns = 0,
		 missed_ns = find_missed_ns(perf, index, &wanted_ns);
	if (missed_ns < NOISE_NS ||
	    missed_ns <= OP_MAX(event->missed_ns, wanted_ns / NOISE_DIVISOR))
		return;

	if (!is_partial_clock(&event->event))
		perf->pipeline.ledger->throttled_ns +=
			missed_ns - event->missed_ns;
	event->missed_ns = missed_ns;
	event->wanted_ns = wanted_ns;
}

static void tell_missed(const struct opd_perf *perf,
			struct opd_perf_event *event)
{
	if (event->told || event->missed_ns <= event->wanted_ns / TOLD_DIVISOR)
		return;
	event->told = true;
	op_warn(perf->pipeline.user,
		explain_missed(&event->event,
			       100 * (double)event->missed_ns /
				       (double)event->wanted_ns));
}

void opd_perf_count_missed(struct opd_perf *perf)
{
	for (size_t i = 0; i < perf->config.event_count; i++) {
		count_missed(perf, i);
		if (!perf->sampling)
			tell_missed(perf, &perf->events[i]);
	}
}
