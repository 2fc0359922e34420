/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Attaches to every CPU, and again to one that comes back online. */
#include <errno.h>
#include <string.h>

#include "daemon/collect/perf.h"
#include "daemon/machine.h"
#include "libutil/clock.h"

/* Neither a container nor a resume from sleep gets the kernel's messages. */
#define CHECK_NS OP_NS_PER_S

static void listen_for_hotplug(struct opd_perf *perf)
{
	OP_AUTO(close) int fd = opd_hotplug_listen();

	if (fd >= 0 && opd_perf_watch(perf->collector.fd, fd) == 0)
		perf->hotplug_fd = op_move_fd(&fd);
}

struct op_error *opd_perf_attach_system(struct opd_perf *perf)
{
	listen_for_hotplug(perf);
	op_vec_for_each(cpu, &perf->cpus) {
		int result = opd_perf_add_source(perf, cpu, -1);

		if (result && result != -ENODEV) /* offline */
			return opd_perf_explain(perf, -result);
	}
	return NULL;
}

static struct opd_perf_cpu *find_cpu(struct opd_perf *perf, int number)
{
	op_vec_for_each(cpu, &perf->cpus)
		if (cpu->number == number)
			return cpu;
	if (opd_perf_add_cpu(perf, number))
		return NULL;
	return &perf->cpus.at[perf->cpus.count - 1];
}

/* True if the CPU @number, which is online, was not being sampled. */
static bool resume_cpu(struct opd_perf *perf, int number)
{
	struct opd_perf_cpu *cpu = find_cpu(perf, number);
	int result = -ENOMEM;

	if (cpu) {
		if (cpu->sources.count && opd_perf_source_runs(cpu->sources.at))
			return false;
		opd_perf_count_lost(perf, cpu);
		opd_perf_remove_sources(cpu, 0);
		memset(cpu->throttled_ns, 0, sizeof(cpu->throttled_ns));
		result = opd_perf_add_source(perf, cpu, -1);
	}
	if (result && result != -ENODEV)
		op_warn(perf->pipeline.log,
			op_error_new(-result, "start the recorder again",
				     "cannot sample CPU %d, which came online",
				     number));
	return true;
}

bool opd_perf_follow_hotplug(struct opd_perf *perf, uint64_t now_ns)
{
	bool due = opd_hotplug_heard(perf->hotplug_fd) ||
		   now_ns >= perf->hotplug_checked_ns + CHECK_NS;
	if (!due || !perf->sampling || perf->config.target)
		return false;

	OP_AUTO(op_vec_release) opd_cpu_numbers online = { 0 };
	bool any = false;

	perf->hotplug_checked_ns = now_ns;
	opd_perf_list_cpus("online", &online);
	op_vec_for_each(number, &online)
		any |= resume_cpu(perf, *number);
	return any;
}
