/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Bounds the number of stacks that switches cost. The period of an inherited
 * event cannot be changed, but the event can be turned off; so there is one for
 * each of a few strides.
 */
#include <sys/ioctl.h>
#include <sys/timerfd.h>

#include "daemon/collect/perf.h"
#include "libutil/clock.h"

#define TICK_NS (10 * OP_NS_PER_MS)
/* In a second, for each CPU up to MOST_CPUS. */
#define STACKS_PER_CPU 500
#define READS_PER_CPU 100
#define MOST_CPUS 16
/* So many seconds' worth may be saved up. */
#define BURST_SECONDS 2
/* Changing the stride may take one part in so many of the time. */
#define CHANGE_DIVISOR 200
/* And a spell, which is not needed at any one moment, one in so many. */
#define SPELL_DIVISOR 4000
#define SPELL_ODDS 16

/* Primes, so that few loops keep in step with one. */
static const unsigned int strides[OPD_STRIDES] = { 1, 7, 53, 401 };

struct perf_event_attr opd_perf_switches_attr(bool stacks)
{
	struct perf_event_attr attr = opd_perf_base_attr();

	attr.context_switch = 1;
	if (stacks) {
		attr.config = PERF_COUNT_SW_CONTEXT_SWITCHES;
		attr.sample_period = 1;
		attr.exclude_kernel = 0;
		opd_perf_ask_for_registers(&attr);
	}
	return attr;
}

/*
 * The kernel sizes the samples of one switch cumulatively, so the small one
 * must come first. It serves the event that was scheduled last first, and
 * schedules pinned events before others.
 */
struct perf_event_attr opd_perf_stride_attr(const struct opd_perf *perf,
					    unsigned int stride)
{
	struct perf_event_attr attr = opd_perf_switches_attr(true);

	attr.context_switch = 0;
	attr.pinned = 1;
	attr.sample_period = strides[stride];
	opd_perf_ask_for_stacks(perf, &attr);
	return attr;
}

static bool switch_event(int fd, bool on)
{
	return fd < 0 ||
	       !ioctl(fd, on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE,
		      0);
}

bool opd_perf_switch_waits(const struct opd_perf *perf,
			   const struct opd_perf_source *source, bool on)
{
	for (unsigned int i = 0; i < OPD_STRIDES; i++)
		if (!switch_event(source->stride_fds[i],
				  on && i == perf->waits.budget.stride))
			return false;
	return switch_event(source->switches_fd, on);
}

/* A failure costs stacks, but no time. */
static void switch_stride(struct opd_perf *perf, unsigned int stride, bool on)
{
	op_vec_for_each(cpu, &perf->cpus)
		op_vec_for_each(source, &cpu->sources)
			switch_event(source->stride_fds[stride], on);
}

static void change_stride(struct opd_perf *perf, unsigned int stride,
			  uint64_t time_ns)
{
	struct opd_perf_budget *budget = &perf->waits.budget;
	uint64_t before_ns = op_clock_ns(CLOCK_THREAD_CPUTIME_ID);

	switch_stride(perf, stride, true);
	switch_stride(perf, budget->stride, false);
	/* A fork that was under way has copied the old state. */
	if (!budget->stride && perf->config.target)
		switch_stride(perf, 0, false);
	budget->stride = stride;

	uint64_t cost_ns = op_clock_ns(CLOCK_THREAD_CPUTIME_ID) - before_ns;
	budget->steady_ns = time_ns + CHANGE_DIVISOR * cost_ns;
	budget->spell_ns = time_ns + SPELL_DIVISOR * cost_ns;
}

static double refill(double left, double each_second, double seconds)
{
	return OP_MIN(OP_MAX(left + each_second * seconds, 0),
		      each_second * BURST_SECONDS);
}

/* The densest stride that the switches since the last call allow. */
static unsigned int review(struct opd_perf *perf, uint64_t time_ns)
{
	struct opd_perf_budget *budget = &perf->waits.budget;
	double cpus = (double)OP_MIN(perf->cpus.count, MOST_CPUS);
	double seconds = (double)(time_ns - budget->since_ns) / OP_NS_PER_S;
	double switches = (double)budget->switches;
	unsigned int stride = 0;

	budget->stacks =
		refill(budget->stacks - switches / strides[budget->stride],
		       cpus * STACKS_PER_CPU, seconds);
	budget->reads = refill(budget->reads, cpus * READS_PER_CPU, seconds);
	budget->switches = 0;
	budget->since_ns = time_ns;
	if (!budget->stride && budget->stacks > 0)
		return 0;
	while (stride + 1 < OPD_STRIDES &&
	       switches / strides[stride] > cpus * STACKS_PER_CPU * seconds)
		stride++;
	return stride;
}

static void suit_stride(struct opd_perf *perf, uint64_t time_ns)
{
	const struct opd_perf_budget *budget = &perf->waits.budget;
	unsigned int stride = review(perf, time_ns);
	bool free_to_change = time_ns >= budget->steady_ns;

	/* A spell at another stride puts this one out of step with any loop. */
	if (stride && stride == budget->stride && time_ns >= budget->spell_ns &&
	    opd_scramble(time_ns) % SPELL_ODDS == 0)
		stride = stride + 1 < OPD_STRIDES ? stride + 1 : stride - 1;
	if (stride > budget->stride ||
	    (stride < budget->stride && free_to_change))
		change_stride(perf, stride, time_ns);
}

void opd_perf_choose_stride(struct opd_perf *perf, uint64_t time_ns)
{
	struct opd_perf_waits *waits = &perf->waits;
	struct opd_perf_budget *budget = &waits->budget;
	bool on = waits->from_ns != UINT64_MAX;

	if (on && time_ns >= budget->since_ns + TICK_NS / 2)
		suit_stride(perf, time_ns);

	bool tick = on && (budget->stride || !TAILQ_EMPTY(&waits->unread));
	const struct itimerspec timer = { .it_value.tv_nsec = tick ? TICK_NS :
								     0 };
	if (tick || budget->ticking)
		timerfd_settime(budget->timer_fd, 0, &timer, NULL);
	budget->ticking = tick;
}
