/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "libop/events/probe.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>

#include "libop/events/catalog.h"
#include "libutil/clock.h"
#include "libutil/file.h"

#define PROBE_PERIOD 500000
#define PROBE_CPU_NS (20 * OP_NS_PER_MS)
#define SPIN_TURNS 100000
#define SPEED_TRIES 5

static int open_counter(struct perf_event_attr *attr, pid_t pid, int cpu)
{
	return (int)syscall(SYS_perf_event_open, attr, pid, cpu, -1,
			    PERF_FLAG_FD_CLOEXEC);
}

static int first_cpu(const struct op_counter *counter)
{
	for (int cpu = 0; cpu < CPU_SETSIZE && !counter->everywhere; cpu++)
		if (CPU_ISSET(cpu, &counter->cpus))
			return cpu;
	return 0;
}

/* Some PMUs cannot leave the kernel out, and some count only for a CPU. */
static int try_counter(const struct op_event *event,
		       const struct op_counter *counter)
{
	struct perf_event_attr attr = op_counter_attr(event, counter);
	OP_AUTO(close) int fd = -1;

	attr.disabled = true;
	fd = open_counter(&attr, 0, -1);
	if (fd < 0 && op_event_is_forbidden(errno) && event->user) {
		struct perf_event_attr user = attr;

		user.exclude_kernel = user.exclude_hv = true;
		fd = open_counter(&user, 0, -1);
	}
	if (fd < 0 && errno == EINVAL)
		fd = open_counter(&attr, -1, first_cpu(counter));
	return fd < 0 ? errno : 0;
}

int op_event_try(const struct op_event *event)
{
	int code = 0;

	for (size_t i = 0; i < event->counter_count && !code; i++)
		code = try_counter(event, &event->counters[i]);
	return code;
}

bool op_event_is_forbidden(int code)
{
	return code == EACCES || code == EPERM;
}

long op_perf_paranoia(void)
{
	OP_AUTO(free) char *text = NULL;

	op_error_free(op_file_read("/proc/sys/kernel/perf_event_paranoid", 64,
				   &text, NULL));
	return text ? strtol(text, NULL, 10) : 0;
}

struct trial {
	int fd;
	struct perf_event_mmap_page *ring;
};

static size_t ring_size(void)
{
	return 2 * (size_t)sysconf(_SC_PAGESIZE);
}

static int begin_trial(const struct op_event *event,
		       const struct op_counter *counter, struct trial *trial)
{
	struct perf_event_attr attr = op_counter_attr(event, counter);

	attr.exclude_user = false;
	attr.exclude_kernel = attr.exclude_hv = true;
	attr.sample_period = PROBE_PERIOD;

	OP_AUTO(close) int fd = open_counter(&attr, 0, -1);
	if (fd < 0)
		return errno;
	trial->ring = mmap(NULL, ring_size(), PROT_READ, MAP_SHARED, fd, 0);
	if (trial->ring == MAP_FAILED)
		return errno;
	trial->fd = op_move_fd(&fd);
	return 0;
}

static bool has_sample(const struct trial *trial)
{
	return __atomic_load_n(&trial->ring->data_head, __ATOMIC_RELAXED);
}

static void end_trial(const struct trial *trial, struct op_probe *probe)
{
	probe->overflowed |= has_sample(trial);
	munmap(trial->ring, ring_size());
	close(trial->fd);
}

static uint64_t thread_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * OP_NS_PER_S + now.tv_nsec;
}

/* On a hybrid CPU, only the counter of the core that runs this will move. */
static void spin(const struct trial *trials, size_t count)
{
	for (uint64_t end = thread_ns() + PROBE_CPU_NS; thread_ns() < end;)
		for (int turn = 0; turn < SPIN_TURNS; turn++)
			if (has_sample(&trials[turn % count]))
				return;
}

struct op_probe op_event_probe(const struct op_event *event)
{
	struct trial trials[OP_EVENT_PMUS_MAX] = { 0 };
	struct op_probe probe = { 0 };
	size_t count = 0;

	while (count < event->counter_count && !probe.code) {
		probe.code = begin_trial(event, &event->counters[count],
					 &trials[count]);
		count += !probe.code;
	}
	if (count && !probe.code)
		spin(trials, count);
	while (count)
		end_trial(&trials[--count], &probe);
	return probe;
}

static uint64_t spin_khz(int fd)
{
	struct {
		uint64_t count, running_ns;
	} before, after;

	if (read(fd, &before, sizeof(before)) != sizeof(before))
		return 0;
	for (volatile int turn = 0; turn < SPIN_TURNS; turn++)
		continue;
	if (read(fd, &after, sizeof(after)) != sizeof(after) ||
	    after.running_ns == before.running_ns)
		return 0;
	return (after.count - before.count) * OP_NS_PER_MS /
	       (after.running_ns - before.running_ns);
}

uint64_t op_probe_khz(void)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_HARDWARE,
		.config = PERF_COUNT_HW_CPU_CYCLES,
		.read_format = PERF_FORMAT_TOTAL_TIME_RUNNING,
	};
	OP_AUTO(close) int fd = open_counter(&attr, 0, -1);
	uint64_t best = 0, unit = 1;

	if (fd < 0) {
		attr.exclude_kernel = attr.exclude_hv = true;
		fd = open_counter(&attr, 0, -1);
	}
	/* Time in which the counter stood still makes a try too slow. */
	for (int i = 0; fd >= 0 && i < SPEED_TRIES; i++) {
		uint64_t khz = spin_khz(fd);

		best = OP_MAX(best, khz);
	}
	while (best / unit >= 1000)
		unit *= 10;
	return (best + unit / 2) / unit * unit;
}
