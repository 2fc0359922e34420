/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Sizes and maps the rings of each CPU. */
#include <errno.h>

#include "daemon/collect/perf.h"
#include "libutil/file.h"
#include "libutil/text.h"

#define KIB 1024ULL
#define MIB (1024 * KIB)
#define DEFAULT_RING_SECONDS 4
/* With stacks, a ring only has to last until the recorder can be woken. */
#define STACK_RING_MS 64
#define ROOMY_STACK_RING (8 * MIB)
#define LARGEST_RING (256 * MIB)
#define SMALLEST_SIDEBAND_RING (16 * KIB)

static void parse_cpus(const char *list, opd_cpu_numbers *numbers)
{
	for (uint64_t cpu, last; op_next_range(&list, &cpu, &last);)
		for (; cpu <= last; cpu++)
			if (!op_vec_push(numbers, (int)cpu))
				return;
}

void opd_perf_list_cpus(const char *state, opd_cpu_numbers *numbers)
{
	OP_AUTO(free)
	char *path = op_format("/sys/devices/system/cpu/%s", state);
	OP_AUTO(free) char *list = NULL;

	if (path)
		op_error_free(op_file_read(path, MIB, &list, NULL));
	if (list) {
		parse_cpus(list, numbers);
		return;
	}
	for (int number = 0; number < sysconf(_SC_NPROCESSORS_CONF); number++)
		if (!op_vec_push(numbers, number))
			return;
}

static uint64_t ring_size(uint64_t bytes, uint64_t least, uint64_t most)
{
	uint64_t size = OP_MAX(least, (uint64_t)getpagesize());

	while (size < bytes && size < most)
		size *= 2;
	return size;
}

static uint64_t default_ring_size(const struct opd_perf *perf, size_t cpu_count)
{
	uint64_t per_second = perf->config.frequency_hz *
			      perf->config.event_count *
			      opd_perf_sample_size(perf);

	if (!perf->config.stack_depth)
		return ring_size(per_second * DEFAULT_RING_SECONDS, 256 * KIB,
				 4 * MIB);
	return ring_size(per_second * STACK_RING_MS / 1000,
			 cpu_count <= 4 ? ROOMY_STACK_RING : 4 * MIB,
			 cpu_count <= 8 ? 16 * MIB : 8 * MIB);
}

/* One with stacks must hold a few samples, or it would drop them all. */
static uint64_t least_ring_size(const struct opd_perf *perf)
{
	return ring_size(4 * opd_perf_sample_size(perf), 0, LARGEST_RING);
}

static void choose_sizes(struct opd_perf *perf, size_t cpu_count)
{
	const uint64_t each = opd_perf_sample_size(perf);
	uint64_t asked = OP_MIN(perf->config.ring_samples, LARGEST_RING) * each;
	/* Classic settings ask for thousands of samples. */
	uint64_t most = perf->config.stack_depth ? 32 * MIB : LARGEST_RING;

	perf->sample_ring_size =
		asked ? ring_size(asked, least_ring_size(perf), most) :
			default_ring_size(perf, cpu_count);
	perf->sideband_ring_size =
		ring_size(4 * MIB / cpu_count, 256 * KIB, 2 * MIB);
}

/* Halve the larger ring. False if both are as small as can be. */
static bool shrink(struct opd_perf *perf)
{
	uint64_t page = getpagesize();
	bool sideband_can = perf->sideband_ring_size >
			    OP_MAX(page, SMALLEST_SIDEBAND_RING);
	bool samples_can = perf->sample_ring_size > least_ring_size(perf);
	/* Stacks need the room far more than side-band records do. */
	uint64_t share = perf->config.stack_depth ? 32 : 1;

	if (sideband_can && (!samples_can || perf->sideband_ring_size * share >
						     perf->sample_ring_size))
		perf->sideband_ring_size /= 2;
	else if (samples_can)
		perf->sample_ring_size /= 2;
	else
		return false;
	return true;
}

static int open_ring(const struct opd_perf *perf, int cpu, uint64_t size,
		     uint64_t wake_bytes, struct opd_perf_ring *ring)
{
	struct perf_event_attr attr = opd_perf_base_attr();

	attr.watermark = 1;
	attr.wakeup_watermark = wake_bytes;

	int fd = opd_perf_open_event(perf, &attr, getpid(), cpu);
	if (fd < 0)
		return fd;

	int result = opd_perf_ring_map(ring, fd, size);
	return result == -EPERM ? -ENOMEM : result;
}

static uint64_t wake_bytes(const struct opd_perf *perf)
{
	/* Stacks cost less in large batches, if there is room to wait. */
	if (perf->config.stack_depth)
		return perf->sample_ring_size /
		       (perf->sample_ring_size < ROOMY_STACK_RING ? 4 : 2);

	uint64_t half = perf->sample_ring_size / 2;
	uint64_t asked = OP_MIN(perf->config.wake_samples, half) *
			 sizeof(struct opd_perf_sample);

	return asked ? OP_MIN(asked, half) : half;
}

static void close_cpu(struct opd_perf_cpu *cpu)
{
	opd_perf_remove_sources(cpu, 0);
	op_vec_release(&cpu->sources);
	opd_relay_remove(cpu->lane);
	opd_perf_ring_unmap(&cpu->samples);
	opd_perf_ring_unmap(&cpu->side.ring);
	opd_relay_remove(cpu->wait_lane);
	opd_perf_ring_unmap(&cpu->wait_stacks);
	opd_perf_ring_unmap(&cpu->switches.ring);
}

static int open_watched_ring(const struct opd_perf *perf, int cpu,
			     uint64_t size, struct opd_perf_ring *ring)
{
	int result = open_ring(perf, cpu, size, size / 4, ring);

	return result ?: opd_perf_watch(perf->collector.fd, ring->fd);
}

/* A flood of switches must cost no sample, and one of stacks no switch. */
static int open_wait_rings(struct opd_perf *perf, struct opd_perf_cpu *cpu)
{
	uint64_t size = perf->sample_ring_size;
	if (!perf->waits.stacks)
		return open_watched_ring(perf, cpu->number, size / 2,
					 &cpu->switches.ring);

	int result =
		open_watched_ring(perf, cpu->number, size, &cpu->switches.ring) ?:
			open_watched_ring(perf, cpu->number, size,
					  &cpu->wait_stacks);
	if (result)
		return result;

	cpu->wait_lane = opd_relay_add(perf->relay, &cpu->wait_stacks);
	if (!cpu->wait_lane)
		return -ENOMEM;
	opd_lane_yield(cpu->wait_lane);
	return 0;
}

int opd_perf_add_cpu(struct opd_perf *perf, int number)
{
	struct opd_perf_cpu cpu = { .number = number };
	int result = open_ring(perf, number, perf->sample_ring_size,
			       wake_bytes(perf), &cpu.samples);

	if (!result)
		result = open_ring(perf, number, perf->sideband_ring_size, 1,
				   &cpu.side.ring);
	if (!result)
		result = opd_perf_watch(perf->collector.fd, cpu.samples.fd);
	if (!result && perf->relay) {
		cpu.lane = opd_relay_add(perf->relay, &cpu.samples);
		result = cpu.lane ? 0 : -ENOMEM;
	}
	if (!result)
		result = opd_perf_watch(perf->pace.sideband_fd,
					cpu.side.ring.fd);
	if (!result && perf->config.off_cpu)
		result = open_wait_rings(perf, &cpu);
	if (!result && !op_vec_push(&perf->cpus, cpu))
		result = -ENOMEM;
	if (result)
		close_cpu(&cpu);
	return result;
}

void opd_perf_remove_cpus(struct opd_perf *perf)
{
	op_vec_for_each(cpu, &perf->cpus)
		close_cpu(cpu);
	op_vec_release(&perf->cpus);
}

static int add_all(struct opd_perf *perf, const opd_cpu_numbers *numbers)
{
	op_vec_for_each(number, numbers) {
		int result = opd_perf_add_cpu(perf, *number);

		if (result) {
			opd_perf_remove_cpus(perf);
			return result;
		}
	}
	return 0;
}

/*
 * The user's other recordings share the allowance of locked memory, so only
 * trying tells what fits.
 */
struct op_error *opd_perf_add_cpus(struct opd_perf *perf)
{
	OP_AUTO(op_vec_release) opd_cpu_numbers numbers = { 0 };

	opd_perf_list_cpus("present", &numbers);
	if (!numbers.count)
		return op_error_new(0, "mount /sys", "cannot list the CPUs");
	choose_sizes(perf, numbers.count);

	uint64_t wanted = perf->sample_ring_size;
	if (perf->config.stack_depth && !perf->config.ring_samples)
		wanted /= 4; /* the rest only saves time */

	int result;
	do
		result = add_all(perf, &numbers);
	while (result == -ENOMEM && shrink(perf));

	if (result == -ENOMEM)
		return op_error_new(
			0,
			"end your other recordings, or raise 'ulimit -l' or kernel.perf_event_mlock_kb",
			"cannot lock enough memory for the sample buffers");
	if (result)
		return opd_perf_explain(perf, -result);
	if (perf->sample_ring_size < wanted)
		op_warn(perf->pipeline.user,
			op_error_new(
				0,
				"if samples are lost, raise 'ulimit -l' or kernel.perf_event_mlock_kb",
				"locked memory limits each CPU's buffer to %llu KiB",
				perf->sample_ring_size / KIB));
	return NULL;
}
