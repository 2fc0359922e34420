/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Empties the rings. Side-band records are taken in time order across the CPUs,
 * and before each one the samples that are older than it.
 */
#include "daemon/collect/perf.h"
#include "daemon/jit/jit.h"
#include "libutil/clock.h"

/* How long a CPU may have been back, unwatched, when we hear of it. */
#define HOTPLUG_NS (100 * OP_NS_PER_MS)

/* A program that ends sooner has few samples, and there may be very many. */
#define WORTH_DESCRIBING_NS (3 * OP_NS_PER_MS)

static void read_samples(struct opd_perf *perf, uint64_t time_ns)
{
	op_vec_for_each(cpu, &perf->cpus)
		opd_perf_read_samples(perf, cpu, time_ns);
	opd_perf_read_switches(perf, time_ns);
}

/* The CPU with the oldest side-band record before @time_ns, or NULL. */
static struct opd_perf_cpu *next_sideband(struct opd_perf *perf,
					  uint64_t time_ns)
{
	struct opd_perf_cpu *oldest = NULL;

	op_vec_for_each(cpu, &perf->cpus) {
		if (cpu->side.ring.next_ns < time_ns) {
			time_ns = cpu->side.ring.next_ns;
			oldest = cpu;
		}
	}
	return oldest;
}

void opd_perf_read_until(struct opd_perf *perf, uint64_t time_ns)
{
	for (struct opd_perf_cpu *cpu; (cpu = next_sideband(perf, time_ns));) {
		read_samples(perf, cpu->side.ring.next_ns);
		perf->mapped_ns = cpu->side.ring.next_ns;
		opd_sideband_step(&cpu->side, &perf->maps, &perf->scratch);
	}
	read_samples(perf, time_ns);
}

/*
 * Reading the losses interrupts the CPU once for each source, so it is done
 * only where there can be some; and twice, since one may be under way.
 */
static void free_samples(struct opd_perf *perf, struct opd_perf_cpu *cpu)
{
	if (cpu->lane ? opd_lane_turn(cpu->lane) :
			opd_perf_ring_turn(&cpu->samples,
					   opd_perf_sample_size(perf)))
		cpu->loss_checks = 2;
	if (cpu->loss_checks) {
		cpu->loss_checks--;
		opd_perf_count_lost(perf, cpu);
	}
}

/* Whether to ask again about the process @tgid, which has done an exec. */
static bool describe_program(struct opd_perf *perf, uint32_t tgid,
			     uint64_t time_ns)
{
	struct opd_live_thread *live =
		opd_tasks_thread(&perf->maps.tasks, tgid);

	if (!live || live->exited_ns || !perf->sampling ||
	    !perf->config.event_count)
		return false;
	if (time_ns < live->process->exec_ns + WORTH_DESCRIBING_NS)
		return true;

	const struct opd_thread *thread = opd_threads_get(
		perf->pipeline.threads, &live->task, live->process->parent);
	return thread && thread->retry_ns;
}

/* A program's samples may not be read until it has gone, with its arguments. */
static void describe_programs(struct opd_perf *perf, uint64_t time_ns)
{
	size_t kept = 0;

	op_vec_for_each(tgid, &perf->maps.execs)
		if (describe_program(perf, *tgid, time_ns))
			perf->maps.execs.at[kept++] = *tgid;
	perf->maps.execs.count = kept;
}

static void free_rings(struct opd_perf *perf, bool urgent)
{
	bool busy = false;

	op_vec_for_each(cpu, &perf->cpus) {
		const struct opd_perf_ring *ring = &cpu->side.ring;

		busy |= ring->head != ring->freed;
		urgent |= ring->head - ring->freed > ring->size / 16;
		opd_sideband_free(&cpu->side, opd_maps_distrusted(&perf->maps));
		free_samples(perf, cpu);
		if (perf->config.off_cpu)
			opd_sideband_free(&cpu->switches,
					  opd_perf_waits_in_gap(&perf->waits));
		/* A wait whose stack found no room is as one not sampled. */
		if (cpu->wait_lane)
			opd_lane_turn(cpu->wait_lane);
	}
	if (busy)
		opd_jit_alert(perf->pipeline.jit);
	opd_perf_pace_end(perf, busy || perf->maps.execs.count, urgent);
}

void opd_perf_read_maps(struct opd_perf *perf)
{
	OP_AUTO(op_vec_release) opd_pids pids = { 0 };

	opd_maps_recover(&perf->maps);
	if (perf->config.target)
		opd_proc_list_tree(perf->pipeline.opener, perf->config.target,
				   &pids);
	else
		opd_proc_list(perf->pipeline.opener, &pids);
	op_vec_for_each(pid, &pids)
		opd_maps_adopt(&perf->maps, *pid);
}

static void recover(struct opd_perf *perf, const char *cause)
{
	uint64_t now_ns = op_monotonic_ns();

	if (!perf->warned_ns || now_ns > perf->warned_ns + 60 * OP_NS_PER_S) {
		perf->warned_ns = now_ns;
		op_warn(perf->pipeline.log,
			op_error_new(
				0, NULL,
				"%s: the %s until the address maps were read again have no image",
				cause,
				perf->config.event_count ? "samples" :
							   "callers"));
	}
	opd_perf_read_maps(perf);
}

static void refresh(struct opd_perf *perf)
{
	op_vec_for_each(cpu, &perf->cpus) {
		opd_sideband_refresh(&cpu->side);
		if (cpu->lane)
			opd_lane_refresh(cpu->lane);
		else
			opd_perf_ring_refresh(&cpu->samples);
		if (perf->config.off_cpu)
			opd_sideband_refresh(&cpu->switches);
		if (cpu->wait_lane)
			opd_lane_refresh(cpu->wait_lane);
	}
}

uint64_t opd_perf_begin_round(struct opd_perf *perf)
{
	perf->round++;
	perf->files_opened = perf->maps.files.opened;
	opd_perf_pace_begin(perf);

	/*
	 * The time is taken before the rings are looked at. A record that is
	 * then still being written can be the cause only of later ones.
	 */
	uint64_t now_ns = op_monotonic_ns();
	perf->cpus_came = opd_perf_follow_hotplug(perf, now_ns);
	refresh(perf);

	if (perf->cpus_came) {
		opd_perf_read_until(perf, now_ns - HOTPLUG_NS);
		opd_perf_waits_lose(perf, now_ns - HOTPLUG_NS);
		opd_maps_distrust(&perf->maps);
	}
	return now_ns;
}

void opd_perf_end_round(struct opd_perf *perf, uint64_t time_ns)
{
	opd_perf_read_until(perf, time_ns);
	describe_programs(perf, time_ns);
	free_rings(perf, perf->maps.files.opened != perf->files_opened);

	if (opd_maps_distrusted(&perf->maps))
		recover(perf, perf->cpus_came ?
				      "a CPU came online" :
				      "records of mappings were lost");
	opd_perf_waits_end_round(perf, time_ns);
	opd_maps_sweep(&perf->maps, time_ns);
}

uint64_t opd_perf_drain(struct opd_perf *perf)
{
	uint64_t time_ns = opd_perf_begin_round(perf);

	opd_perf_end_round(perf, time_ns);
	return time_ns;
}
