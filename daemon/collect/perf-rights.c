/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds out what may be sampled, and says why when the kernel refuses. */
#include <errno.h>
#include <sched.h>

#include "daemon/collect/perf.h"
#include "libop/events/catalog.h"

static struct op_error *explain_refusal(const struct opd_perf *perf, int code)
{
	pid_t target = perf->config.target;
	long level = op_perf_paranoia(), needed = target ? 2 : 0;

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
			0, "raise 'ulimit -Hn'",
			"the limit on open files leaves no room for the events of each CPU");
	case EBADF:
	case ENOENT:
		if (perf->config.cgroup_fd)
			return op_error_new(
				code,
				"write +pids to the root cgroup's cgroup.subtree_control, and mount no version 1 hierarchy with perf_event",
				"cannot sample the cgroup");
		break;
	case ENOMEM:
		return op_error_nomem();
	default:
		break;
	}
	return op_error_new(
		code, "use Linux 6.1 or later, built with CONFIG_PERF_EVENTS",
		"cannot use perf_event");
}

/* On ourselves, or on all of @cpu. Returns 0 or -errno. */
static int try_attr(const struct opd_perf *perf, struct perf_event_attr attr,
		    int cpu)
{
	OP_AUTO(close)
	int fd = opd_perf_open_event(perf, &attr, perf->config.target ? 0 : -1,
				     cpu);

	return fd < 0 ? fd : 0;
}

/* Each counter, on one of its CPUs. Returns 0 or -errno. */
static int try_event(const struct opd_perf *perf, const struct op_event *event,
		     const opd_cpu_numbers *online)
{
	const struct op_counter *tried = NULL;

	op_vec_for_each(cpu, online) {
		const struct op_counter *counter =
			op_event_counter(event, *cpu);
		if (!counter || counter == tried)
			continue;

		int result = try_attr(
			perf, opd_perf_sampling_attr(event, counter), *cpu);
		if (result)
			return result;
		tried = counter;
	}
	return tried ? 0 : -ENODEV;
}

static struct op_error *leave_out_kernel(struct opd_perf *perf,
					 struct op_event *event)
{
	if (!event->user || op_event_only_in_kernel(event) ||
	    event->counters->type == PERF_TYPE_TRACEPOINT)
		return op_error_new(
			0,
			"run as root, or allow it with 'sudo sysctl kernel.perf_event_paranoid=1'",
			"%s would fire only in the kernel, which cannot be sampled since kernel.perf_event_paranoid is %ld",
			event->name, op_perf_paranoia());
	event->kernel = false;
	perf->kernel_denied = true;
	return NULL;
}

static struct op_error *check_event(struct opd_perf *perf,
				    struct op_event *event,
				    const opd_cpu_numbers *online)
{
	if (!event->kernel && op_event_only_in_kernel(event))
		return op_error_new(0, "set the KERNEL field of the event to 1",
				    "%s fires only in the kernel", event->name);

	int result = try_event(perf, event, online);
	if (event->kernel && perf->config.target &&
	    (result == -EACCES || result == -EPERM)) {
		OP_TRY(leave_out_kernel(perf, event));
		result = try_event(perf, event, online);
	}
	if (result == -EMFILE || (result && event->timer))
		return opd_perf_explain(perf, -result);
	return result ? op_event_explain(event, -result) : NULL;
}

struct op_error *opd_perf_check_rights(struct opd_perf *perf)
{
	OP_AUTO(op_vec_release) opd_cpu_numbers online = { 0 };

	/* What keeps out an event that counts nothing keeps out all. */
	int result =
		try_attr(perf, opd_perf_base_attr(), OP_MAX(sched_getcpu(), 0));
	if (result)
		return opd_perf_explain(perf, -result);

	opd_perf_list_cpus("online", &online);
	for (size_t i = 0; i < perf->config.event_count; i++) {
		OP_TRY(check_event(perf, &perf->events[i].event, &online));
		perf->records[i] = opd_event_record(&perf->events[i].event);
	}
	perf->waits.stacks = perf->config.off_cpu &&
			     !try_attr(perf, opd_perf_switches_attr(true),
				       OP_MAX(sched_getcpu(), 0));
	return NULL;
}

void opd_perf_tell_limits(const struct opd_perf *perf)
{
	if (perf->kernel_denied)
		op_warn(perf->pipeline.user,
			op_error_new(
				0, "to see it, run as root or set that to 1",
				"kernel %s is not sampled, since kernel.perf_event_paranoid is %ld",
				perf->config.events->clock ? "time" : "code",
				op_perf_paranoia()));
	if (perf->config.off_cpu && !perf->waits.stacks)
		op_warn(perf->pipeline.user,
			op_error_new(
				0, "for stacks, run as root or set that to 1",
				"waits are recorded by thread, with no stacks: they begin in the kernel, and kernel.perf_event_paranoid is %ld",
				op_perf_paranoia()));
}
