/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Opens the events, and says why when the kernel refuses. */
#include <errno.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include "daemon/collect/perf.h"
#include "libutil/file.h"

/* What read() gives for a sampling event. */
struct reading {
	uint64_t count, enabled_ns, lost;
};

int opd_perf_open_event(const struct opd_perf *perf,
			const struct perf_event_attr *attr, pid_t tid, int cpu)
{
	if (perf->opened)
		return opd_open_perf_event(perf->pipeline.opener, attr, tid,
					   cpu);

	struct perf_event_attr copy = *attr; /* the kernel may write to it */
	long fd = syscall(SYS_perf_event_open, &copy, tid, cpu, -1,
			  PERF_FLAG_FD_CLOEXEC);
	return fd < 0 ? -errno : (int)fd;
}

static struct perf_event_attr sampling_attr(const struct opd_perf *perf)
{
	struct perf_event_attr attr = opd_perf_base_attr();

	attr.config = PERF_COUNT_SW_CPU_CLOCK;
	attr.sample_period = perf->event.period;
	attr.exclude_kernel = perf->event.exclude_kernel;
	attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_LOST;
	return attr;
}

/* The setting kernel.perf_event_paranoid; 0 if there is none. */
static long paranoia(void)
{
	OP_AUTO(free) char *text = NULL;

	op_error_free(op_file_read("/proc/sys/kernel/perf_event_paranoid", 64,
				   &text, NULL));
	return text ? strtol(text, NULL, 10) : 0;
}

static struct op_error *explain_refusal(const struct opd_perf *perf, int code)
{
	pid_t target = perf->config.target;
	long level = paranoia(), needed = target ? 2 : 0;

	if (level > needed && geteuid() != 0)
		return op_error_advise(
			op_error_new(
				0, NULL,
				"kernel.perf_event_paranoid is %ld, which lets only root profile %s",
				level,
				target ? "a process" : "the whole system"),
			"run as root, or allow it with 'sudo sysctl kernel.perf_event_paranoid=%ld'",
			needed);
	if (target && !perf->config.start_on_exec && geteuid() != 0)
		return op_error_new(code,
				    "run as root, or as the user who owns it",
				    "cannot profile process %d", target);
	return op_error_new(
		code,
		"in a container, grant CAP_PERFMON and allow perf_event_open in its seccomp profile",
		"cannot use perf_event (kernel.perf_event_paranoid is %ld)",
		level);
}

struct op_error *opd_perf_explain(const struct opd_perf *perf, int code)
{
	switch (code) {
	case EACCES:
	case EPERM:
		return explain_refusal(perf, code);
	case ESRCH:
		return op_error_new(0, "give the pid of a running process",
				    "there is no process %d",
				    perf->config.target);
	case EMFILE:
		return op_error_new(
			code, "raise 'ulimit -Hn', or profile the whole system",
			"cannot open two events for each thread on each CPU");
	case ENOMEM:
		return op_error_nomem();
	default:
		return op_error_new(
			code,
			"use Linux 6.1 or later, built with CONFIG_PERF_EVENTS",
			"cannot open a perf_event timer");
	}
}

/* Whether the timer can be had at all: on ourselves, or on this CPU. */
static int try_timer(const struct opd_perf *perf)
{
	struct perf_event_attr attr = sampling_attr(perf);
	OP_AUTO(close)
	int fd = perf->config.target ?
			 opd_perf_open_event(perf, &attr, 0, -1) :
			 opd_perf_open_event(perf, &attr, -1,
					     OP_MAX(sched_getcpu(), 0));

	return fd < 0 ? fd : 0;
}

struct op_error *opd_perf_check_rights(struct opd_perf *perf)
{
	int result = try_timer(perf);

	if (perf->config.target && (result == -EACCES || result == -EPERM)) {
		perf->event.exclude_kernel = 1;
		result = try_timer(perf);
	}
	return result ? opd_perf_explain(perf, -result) : NULL;
}

void opd_perf_tell_limits(const struct opd_perf *perf)
{
	if (perf->event.exclude_kernel)
		op_warn(perf->pipeline.user,
			op_error_new(
				0, "to see it, run as root or set that to 1",
				"kernel time is not sampled, since kernel.perf_event_paranoid is %ld",
				paranoia()));
}

static int open_into(const struct opd_perf *perf, struct perf_event_attr attr,
		     pid_t tid, int cpu, const struct opd_perf_ring *ring)
{
	attr.inherit = tid > 0;
	attr.enable_on_exec = perf->config.start_on_exec;

	OP_AUTO(close) int fd = opd_perf_open_event(perf, &attr, tid, cpu);
	if (fd < 0)
		return fd;
	if (ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd) < 0)
		return -errno;
	return op_move_fd(&fd);
}

int opd_perf_add_source(struct opd_perf *perf, struct opd_perf_cpu *cpu,
			pid_t tid)
{
	struct perf_event_attr side = opd_sideband_attr();
	struct perf_event_attr timer = sampling_attr(perf);

	/* A tree is followed all the time: /proc would not show its orphans. */
	side.disabled = tid > 0 ? perf->config.start_on_exec : !perf->sampling;
	timer.disabled = !perf->sampling;
	if (!op_vec_reserve(&cpu->sources, cpu->sources.count + 1))
		return -ENOMEM;

	/* In this order, no thread can inherit a timer alone. */
	OP_AUTO(close)
	int sideband_fd =
		open_into(perf, side, tid, cpu->number, &cpu->side.ring);
	if (sideband_fd < 0)
		return sideband_fd;

	int samples_fd =
		open_into(perf, timer, tid, cpu->number, &cpu->samples);
	if (samples_fd < 0)
		return samples_fd;
	cpu->sources.at[cpu->sources.count++] = (struct opd_perf_source){
		.samples_fd = samples_fd,
		.sideband_fd = op_move_fd(&sideband_fd),
	};
	return 0;
}

void opd_perf_remove_sources(struct opd_perf_cpu *cpu, size_t keep)
{
	while (cpu->sources.count > keep) {
		cpu->sources.count--;
		close(cpu->sources.at[cpu->sources.count].samples_fd);
		close(cpu->sources.at[cpu->sources.count].sideband_fd);
	}
}

struct op_error *opd_perf_switch(struct opd_perf *perf, bool sideband, bool on)
{
	unsigned long request = on ? PERF_EVENT_IOC_ENABLE :
				     PERF_EVENT_IOC_DISABLE;

	op_vec_for_each(cpu, &perf->cpus) {
		op_vec_for_each(source, &cpu->sources) {
			int fd = sideband ? source->sideband_fd :
					    source->samples_fd;

			if (ioctl(fd, request, 0) < 0)
				return op_error_new(
					errno, "start the recorder again",
					"cannot turn sampling %s on CPU %d",
					on ? "on" : "off", cpu->number);
		}
	}
	return NULL;
}

static bool read_source(const struct opd_perf_source *source,
			struct reading *ret)
{
	return read(source->samples_fd, ret, sizeof(*ret)) == sizeof(*ret);
}

/* An inherited event writes through the one that we opened, and loses there. */
void opd_perf_count_lost(struct opd_perf *perf, struct opd_perf_cpu *cpu)
{
	struct odb_ledger *ledger = perf->pipeline.ledger;
	struct reading now;

	op_vec_for_each(source, &cpu->sources) {
		if (!read_source(source, &now) || now.lost <= source->lost)
			continue;
		ledger->taken += now.lost - source->lost;
		ledger->lost[ODB_LOSS_OVERFLOW] += now.lost - source->lost;
		source->lost = now.lost;
	}
}

bool opd_perf_source_runs(const struct opd_perf_source *source)
{
	struct reading first, second;

	return read_source(source, &first) && read_source(source, &second) &&
	       second.enabled_ns != first.enabled_ns;
}
