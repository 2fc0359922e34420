/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Opens, switches and closes the events of a source. */
#include <errno.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include "daemon/collect/perf.h"

#define READ_FORMAT                                                        \
	(PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING | \
	 PERF_FORMAT_LOST)

static int open_event(const struct opd_perf *perf,
		      const struct perf_event_attr *attr, pid_t tid, int cpu,
		      int flags)
{
	if (perf->opened)
		return opd_open_perf_event(perf->pipeline.opener, attr, tid,
					   cpu, flags);

	struct perf_event_attr copy = *attr; /* the kernel may write to it */
	long fd = syscall(SYS_perf_event_open, &copy, tid, cpu, -1,
			  PERF_FLAG_FD_CLOEXEC | flags);
	return fd < 0 ? -errno : (int)fd;
}

int opd_perf_open_event(const struct opd_perf *perf,
			const struct perf_event_attr *attr, pid_t tid, int cpu)
{
	return open_event(perf, attr, tid, cpu, 0);
}

struct perf_event_attr opd_perf_sampling_attr(const struct op_event *event,
					      const struct op_counter *counter)
{
	struct perf_event_attr attr = op_counter_attr(event, counter);

	opd_perf_fit_attr(&attr);
	attr.sample_period = event->period;
	return attr;
}

/*
 * Of a cgroup, only the samples are its own: a process may bring into it what
 * it mapped outside.
 */
static int open_into(const struct opd_perf *perf, struct perf_event_attr attr,
		     pid_t tid, int cpu, const struct opd_perf_ring *ring)
{
	int cgroup_fd = attr.sample_period ? perf->config.cgroup_fd : 0;

	attr.inherit = tid > 0;
	attr.read_format = READ_FORMAT;

	OP_AUTO(close)
	int fd = cgroup_fd ? open_event(perf, &attr, cgroup_fd, cpu,
					PERF_FLAG_PID_CGROUP) :
			     open_event(perf, &attr, tid, cpu, 0);
	if (fd < 0)
		return fd;
	if (ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd) < 0)
		return -errno;
	return op_move_fd(&fd);
}

/* Returns 0, also if @cpu does not have @event, or -errno. */
static int open_counter(struct opd_perf *perf, const struct opd_perf_cpu *cpu,
			pid_t tid, struct opd_perf_event *event, int *ret)
{
	const struct op_counter *counter =
		op_event_counter(&event->event, cpu->number);
	if (!counter)
		return 0;

	struct perf_event_attr attr =
		opd_perf_sampling_attr(&event->event, counter);
	attr.disabled = !perf->sampling;
	attr.enable_on_exec = perf->config.start_on_exec;
	if (perf->config.stack_depth)
		opd_perf_ask_for_stacks(perf, &attr);

	uint64_t id;
	OP_AUTO(close)
	int fd = open_into(perf, attr, tid, cpu->number, &cpu->samples);
	if (fd < 0)
		return fd;
	if (ioctl(fd, PERF_EVENT_IOC_ID, &id) < 0)
		return -errno;
	if (!op_map_put(&perf->by_id, &id, sizeof(id), event))
		return -ENOMEM;
	*ret = op_move_fd(&fd);
	return 0;
}

struct opd_perf_event *opd_perf_event_of(struct opd_perf *perf, uint64_t id)
{
	if (perf->config.event_count == 1)
		return perf->events;
	return op_map_get(&perf->by_id, &id, sizeof(id));
}

/* Sets *@ret to a descriptor or -errno. Returns 0 or -errno. */
static int open_wait_event(const struct opd_perf *perf,
			   const struct opd_perf_cpu *cpu, pid_t tid,
			   unsigned int stride, int *ret)
{
	bool switches = stride == OPD_STRIDES;
	bool wanted = switches || stride == perf->waits.budget.stride;
	struct perf_event_attr attr =
		switches ? opd_perf_switches_attr(perf->waits.stacks) :
			   opd_perf_stride_attr(perf, stride);

	attr.disabled = !(wanted && perf->sampling);
	attr.enable_on_exec = wanted && perf->config.start_on_exec;
	*ret = open_into(perf, attr, tid, cpu->number,
			 switches ? &cpu->switches.ring : &cpu->wait_stacks);
	return OP_MIN(*ret, 0);
}

/* Returns 0 or -errno. */
static int open_wait_events(const struct opd_perf *perf,
			    const struct opd_perf_cpu *cpu, pid_t tid,
			    struct opd_perf_source *source)
{
	for (unsigned int i = 0; perf->waits.stacks && i < OPD_STRIDES; i++) {
		int result = open_wait_event(perf, cpu, tid, i,
					     &source->stride_fds[i]);
		if (result)
			return result;
	}
	return open_wait_event(perf, cpu, tid, OPD_STRIDES,
			       &source->switches_fd);
}

static void close_source(struct opd_perf_source *source)
{
	for (size_t i = 0; i < OP_EVENTS_MAX; i++)
		op_close(&source->counters[i].fd);
	for (size_t i = 0; i < OPD_STRIDES; i++)
		op_close(&source->stride_fds[i]);
	op_close(&source->switches_fd);
	op_close(&source->sideband_fd);
}

int opd_perf_add_source(struct opd_perf *perf, struct opd_perf_cpu *cpu,
			pid_t tid)
{
	struct perf_event_attr side = opd_sideband_attr();

	/* A tree is followed all the time: /proc would not show its orphans. */
	side.disabled = tid > 0 ? perf->config.start_on_exec : !perf->sampling;
	side.enable_on_exec = perf->config.start_on_exec;

	/* In this order, no thread can inherit a counter alone. */
	struct opd_perf_source source = {
		.sideband_fd = open_into(perf, side, tid, cpu->number,
					 &cpu->side.ring),
		.switches_fd = -1,
		.stride_fds = { [0 ... OPD_STRIDES - 1] = -1 },
	};
	if (source.sideband_fd < 0)
		return source.sideband_fd;

	int result = 0;
	for (size_t i = 0; i < OP_EVENTS_MAX; i++) {
		source.counters[i].fd = -1;
		if (!result && i < perf->config.event_count)
			result = open_counter(perf, cpu, tid, &perf->events[i],
					      &source.counters[i].fd);
	}
	if (!result && perf->config.off_cpu)
		result = open_wait_events(perf, cpu, tid, &source);
	if (!result && !op_vec_push(&cpu->sources, source))
		result = -ENOMEM;
	if (result)
		close_source(&source);
	return result;
}

void opd_perf_remove_sources(struct opd_perf_cpu *cpu, size_t keep)
{
	while (cpu->sources.count > keep)
		close_source(&cpu->sources.at[--cpu->sources.count]);
}

static bool switch_source(const struct opd_perf *perf,
			  const struct opd_perf_source *source, bool sideband,
			  bool on)
{
	unsigned long request = on ? PERF_EVENT_IOC_ENABLE :
				     PERF_EVENT_IOC_DISABLE;

	if (sideband)
		return ioctl(source->sideband_fd, request, 0) == 0;
	for (size_t i = 0; i < OP_EVENTS_MAX; i++)
		if (source->counters[i].fd >= 0 &&
		    ioctl(source->counters[i].fd, request, 0) < 0)
			return false;
	return opd_perf_switch_waits(perf, source, on);
}

struct op_error *opd_perf_switch(struct opd_perf *perf, bool sideband, bool on)
{
	op_vec_for_each(cpu, &perf->cpus)
		op_vec_for_each(source, &cpu->sources)
			if (!switch_source(perf, source, sideband, on))
				return op_error_new(
					errno, "start the recorder again",
					"cannot turn sampling %s on CPU %d",
					on ? "on" : "off", cpu->number);
	return NULL;
}

bool opd_perf_read(int fd, struct opd_perf_reading *ret)
{
	return fd >= 0 && read(fd, ret, sizeof(*ret)) == sizeof(*ret);
}

bool opd_perf_source_runs(const struct opd_perf_source *source)
{
	struct opd_perf_reading first, second;

	return opd_perf_read(source->sideband_fd, &first) &&
	       opd_perf_read(source->sideband_fd, &second) &&
	       second.enabled_ns != first.enabled_ns;
}
