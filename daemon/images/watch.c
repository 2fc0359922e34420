/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "daemon/images/watch.h"

#include <errno.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/sysinfo.h>

#include "daemon/collect/perf-ring.h"
#include "daemon/images/tracepoint.h"
#include "daemon/machine.h"
#include "libutil/clock.h"
#include "libutil/vec.h"

#define RING_BYTES 65536
/* A ring with less room than this may have had to drop a record. */
#define NEARLY_FULL 1024

enum {
	LOAD,
	FREE,
	TRACEPOINTS
};

struct cpu {
	struct opd_perf_ring ring;
	int sources[TRACEPOINTS];
};

struct cpus {
	struct cpu *at;
	size_t count, room;
};

struct opd_watch {
	struct opd_opener *opener;
	int epoll, uevents;
	struct opd_tracepoint tracepoints[TRACEPOINTS];
	bool hears_modules;
	struct cpus cpus;
	int64_t slept_ns;
	struct opd_perf_scratch scratch;
};

struct ksymbol_record {
	struct perf_event_header header;
	uint64_t address;
	uint32_t size;
	uint16_t type, flags;
	char name[];
};

struct tracepoint_record {
	struct opd_perf_sample sample;
	uint32_t size;
	char data[];
};

static void close_cpus(struct cpus *cpus)
{
	op_vec_for_each(cpu, cpus) {
		for (int i = 0; i < TRACEPOINTS; i++)
			op_close(&cpu->sources[i]);
		opd_perf_ring_unmap(&cpu->ring);
	}
	op_vec_release(cpus);
}

static bool wait_for(const struct opd_watch *watch, int fd)
{
	struct epoll_event event = { .events = EPOLLIN };

	return epoll_ctl(watch->epoll, EPOLL_CTL_ADD, fd, &event) == 0;
}

static bool open_tracepoint(struct opd_watch *watch, struct cpu *cpu,
			    int number, int which)
{
	struct perf_event_attr attr = opd_perf_base_attr();

	attr.type = PERF_TYPE_TRACEPOINT;
	attr.config = watch->tracepoints[which].id;
	attr.sample_period = 1;
	attr.sample_type |= PERF_SAMPLE_RAW;
	attr.disabled = attr.exclude_kernel = 0;

	int fd = opd_open_perf_event(watch->opener, &attr, -1, number, 0);
	cpu->sources[which] = fd;
	return fd >= 0 &&
	       ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, cpu->ring.fd) == 0;
}

static bool open_cpu(struct opd_watch *watch, int number)
{
	struct perf_event_attr attr = opd_perf_base_attr();

	attr.disabled = 0;
	attr.ksymbol = attr.watermark = 1;
	attr.wakeup_watermark = 1;
	if (!op_vec_reserve(&watch->cpus, watch->cpus.count + 1))
		return false;

	int fd = opd_open_perf_event(watch->opener, &attr, -1, number, 0);
	if (fd < 0)
		return fd == -ENODEV; /* it is offline */

	struct cpu *cpu = &watch->cpus.at[watch->cpus.count++];
	*cpu = (struct cpu){ .sources = { -1, -1 } };
	if (opd_perf_ring_map(&cpu->ring, fd, RING_BYTES) < 0)
		return false;
	for (int i = 0; i < TRACEPOINTS && watch->hears_modules; i++)
		watch->hears_modules = open_tracepoint(watch, cpu, number, i);
	return wait_for(watch, fd);
}

/* The old events go last, since closing a tracepoint's last one is slow. */
static bool open_cpus(struct opd_watch *watch)
{
	struct cpus old = watch->cpus;
	int count = get_nprocs_conf();
	bool ok = true;

	watch->cpus = (struct cpus){ 0 };
	op_vec_for_each(cpu, &old)
		opd_perf_ring_unmap(&cpu->ring);
	for (int number = 0; ok && number < count; number++)
		ok = open_cpu(watch, number);
	close_cpus(&old);
	return ok;
}

static int64_t time_asleep_ns(void)
{
	return (int64_t)(op_clock_ns(CLOCK_BOOTTIME) - op_monotonic_ns());
}

static bool listen_for_cpus(struct opd_watch *watch)
{
	watch->slept_ns = time_asleep_ns();
	watch->uevents = opd_hotplug_listen();
	return watch->uevents >= 0 && wait_for(watch, watch->uevents);
}

struct opd_watch *opd_watch_open(struct opd_opener *opener)
{
	struct opd_watch *watch = calloc(1, sizeof(*watch));
	if (!watch)
		return NULL;

	watch->opener = opener;
	watch->epoll = epoll_create1(EPOLL_CLOEXEC);
	watch->hears_modules = access("/proc/modules", F_OK) == 0 &&
			       opd_tracepoint_find(OPD_MODULE_LOAD, "name",
						   &watch->tracepoints[LOAD]) &&
			       opd_tracepoint_find(OPD_MODULE_FREE, "name",
						   &watch->tracepoints[FREE]);
	if (listen_for_cpus(watch) && open_cpus(watch))
		return watch;
	opd_watch_close(watch);
	return NULL;
}

void opd_watch_close(struct opd_watch *watch)
{
	if (!watch)
		return;
	close_cpus(&watch->cpus);
	op_close(&watch->uevents);
	op_close(&watch->epoll);
	free(watch);
}

int opd_watch_fd(const struct opd_watch *watch)
{
	return watch ? watch->epoll : -1;
}

bool opd_watch_hears_modules(const struct opd_watch *watch)
{
	return watch && watch->hears_modules;
}

/* A CPU's events end when it goes offline, as it does unannounced in sleep. */
static bool cpus_changed(struct opd_watch *watch)
{
	int64_t slept_ns = time_asleep_ns();
	bool came = slept_ns > watch->slept_ns + (int64_t)OP_NS_PER_S / 2;

	if (came)
		watch->slept_ns = slept_ns;
	return opd_hotplug_heard(watch->uevents) || came;
}

static bool decode(const struct opd_watch *watch,
		   const struct perf_event_header *header,
		   struct opd_change *change)
{
	if (header->type == PERF_RECORD_KSYMBOL) {
		const struct ksymbol_record *record = (const void *)header;
		bool went = record->flags &
			    PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER;

		change->kind = went ? OPD_CODE_WENT : OPD_CODE_CAME;
		change->start = record->address;
		change->size = record->size;
		change->name = record->name;
		return true;
	}

	const struct tracepoint_record *record = (const void *)header;
	for (int i = 0; header->type == PERF_RECORD_SAMPLE && i < TRACEPOINTS;
	     i++) {
		change->kind = i == LOAD ? OPD_MODULE_CAME : OPD_MODULE_WENT;
		change->name = opd_tracepoint_string(
			&watch->tracepoints[i], record->data, record->size);
		if (change->name)
			return true;
	}
	return false;
}

static struct opd_perf_ring *oldest_ring(struct opd_watch *watch,
					 uint64_t before_ns)
{
	struct opd_perf_ring *oldest = NULL;

	op_vec_for_each(cpu, &watch->cpus)
		if (cpu->ring.next_ns < (oldest ? oldest->next_ns : before_ns))
			oldest = &cpu->ring;
	return oldest;
}

enum opd_watch_state
opd_watch_read(struct opd_watch *watch, uint64_t time_ns,
	       void (*visit)(void *context, const struct opd_change *change),
	       void *context)
{
	bool gap = cpus_changed(watch);

	op_vec_for_each(cpu, &watch->cpus) {
		opd_perf_ring_refresh(&cpu->ring);
		gap |= cpu->ring.head - cpu->ring.freed >
		       RING_BYTES - NEARLY_FULL;
	}
	if (gap)
		return open_cpus(watch) ? OPD_WATCH_GAP : OPD_WATCH_BROKEN;

	for (struct opd_perf_ring *ring;
	     (ring = oldest_ring(watch, time_ns));) {
		struct opd_change change = { .time_ns = ring->next_ns };

		if (decode(watch, opd_perf_ring_next(ring, &watch->scratch),
			   &change))
			visit(context, &change);
		opd_perf_ring_free(ring);
	}
	return OPD_WATCH_WHOLE;
}
