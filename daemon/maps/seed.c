/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Learns from /proc what no record has told. */
#include <string.h>

#include "daemon/maps/maps.h"
#include "libutil/clock.h"

/* /proc rounds a start time down, and a fork's record comes a little later. */
#define SAME_START_NS (50 * OP_NS_PER_MS)

static uint64_t start_ns(const struct opd_maps *maps,
			 const struct opd_proc_task *task)
{
	uint64_t since_boot_ns =
		task->start_ticks * (OP_NS_PER_S / sysconf(_SC_CLK_TCK));

	return since_boot_ns - OP_MIN(since_boot_ns, maps->suspended_ns);
}

static bool same_start(uint64_t a_ns, uint64_t b_ns)
{
	return OP_MAX(a_ns, b_ns) - OP_MIN(a_ns, b_ns) < SAME_START_NS;
}

static struct opd_live_thread *read_thread(struct opd_maps *maps,
					   struct opd_live_process *process,
					   uint32_t tid)
{
	struct opd_proc_task task;
	if (!opd_proc_read_task(maps->opener, process->tgid, tid, &task))
		return NULL;

	struct opd_live_thread *thread = opd_tasks_thread(&maps->tasks, tid);
	if (!thread || thread->process != process ||
	    !same_start(thread->task.start_ns, start_ns(maps, &task)))
		thread = opd_tasks_add_thread(&maps->tasks, process, tid,
					      start_ns(maps, &task));
	if (!thread)
		return NULL;

	opd_live_thread_rename(thread, task.name);
	if (task.exiting)
		opd_live_thread_exit(thread, op_monotonic_ns());
	else
		opd_live_thread_revive(thread);
	return thread;
}

static void read_threads(struct opd_maps *maps,
			 struct opd_live_process *process)
{
	OP_AUTO(op_vec_release) opd_pids tids = { 0 };

	opd_proc_list_threads(maps->opener, process->tgid, &tids);
	op_vec_for_each(tid, &tids)
		read_thread(maps, process, *tid);
}

typedef OP_VEC(struct opd_region) region_list;

/* It is the file that holds the entry point, unless that is the loader. */
static void find_program(struct opd_maps *maps,
			 struct opd_live_process *process,
			 const region_list *regions)
{
	bool wide = false;

	op_vec_for_each(region, regions)
		wide |= region->start > UINT32_MAX &&
			region->start <= INT64_MAX;

	uint64_t entry = opd_proc_entry_point(
		maps->opener, opd_live_process_pid(process), wide);
	process->program_state = OPD_PROGRAM_AWAITED;
	for (int pass = 0; pass < 2; pass++) {
		op_vec_for_each(region, regions) {
			const struct opd_mapping *mapping =
				opd_space_find(process->space, region->start);
			bool entered = entry >= region->start &&
				       entry < region->end;

			if (mapping && mapping->file && (pass || entered))
				opd_maps_offer_program(process, mapping,
						       region->path);
		}
	}
}

static void read_space(struct opd_maps *maps, struct opd_live_process *process)
{
	OP_AUTO(op_vec_release) region_list regions = { 0 };
	OP_AUTO(free)
	char *text =
		opd_proc_read_maps(maps->opener, opd_live_process_pid(process));
	struct opd_region region;

	if (!text || !*text)
		return;
	for (char *at = text; opd_proc_next_region(&at, &region) &&
			      op_vec_push(&regions, region);) {
		OP_AUTO(opd_mapping_release)
		struct opd_mapping mapping = opd_maps_mapping(maps, &region);

		mapping.may_be_text = !mapping.image && !mapping.file;
		opd_space_insert(&process->space, &mapping);
	}
	process->mappings_read = regions.count;
	find_program(maps, process, &regions);
}

/* The entry for the process that /proc has as @task. NULL without memory. */
static struct opd_live_process *enter_process(struct opd_maps *maps,
					      uint32_t tgid,
					      const struct opd_proc_task *task)
{
	struct opd_live_process *process =
		opd_tasks_process(&maps->tasks, tgid);
	if (process && same_start(process->start_ns, start_ns(maps, task)))
		return process;

	struct opd_live_thread *thread =
		opd_tasks_add_process(&maps->tasks, tgid, start_ns(maps, task));
	if (!thread)
		return NULL;
	opd_live_thread_rename(thread, task->name);
	thread->process->parent = task->parent;
	return thread->process;
}

struct opd_live_process *opd_maps_read(struct opd_maps *maps, uint32_t tgid)
{
	uint64_t read_ns = op_monotonic_ns();
	struct opd_proc_task task;
	if (!opd_proc_read_task(maps->opener, tgid, tgid, &task))
		return NULL;

	struct opd_live_process *process = enter_process(maps, tgid, &task);
	if (!process)
		return NULL;

	opd_live_process_reset(process, read_ns);
	read_threads(maps, process);
	if (task.in_kernel)
		process->program_state = OPD_PROGRAM_KERNEL;
	else
		read_space(maps, process);
	process->read_ns = read_ns;
	process->valid_ns = op_monotonic_ns();
	return process;
}

void opd_maps_adopt(struct opd_maps *maps, uint32_t tgid)
{
	const struct opd_live_process *process =
		opd_tasks_process(&maps->tasks, tgid);

	if (!process || !process->running)
		opd_maps_read(maps, tgid);
}

void opd_maps_await(struct opd_maps *maps, uint32_t tgid)
{
	struct opd_proc_task task = { 0 };

	opd_proc_read_task(maps->opener, tgid, tgid, &task);
	/* What it is called now is no part of the profile. */
	strcpy(task.name, "exec");

	struct opd_live_process *process = enter_process(maps, tgid, &task);
	if (process)
		process->program_state = OPD_PROGRAM_AWAITED;
}

void opd_maps_recover(struct opd_maps *maps)
{
	OP_AUTO(op_vec_release) opd_pids running = { 0 };

	maps->trusted_ns = op_monotonic_ns();
	op_map_for_each(entry, &maps->tasks.processes) {
		struct opd_live_process *process = entry->value;

		if (!process->tgid)
			continue;
		/* Without memory, it is read when it is next met. */
		if (process->running)
			(void)op_vec_push(&running, process->tgid);
		opd_live_process_reset(process, maps->trusted_ns);
	}
	op_vec_for_each(tgid, &running)
		opd_maps_read(maps, *tgid);
}

static struct opd_live_thread *add_idle_thread(struct opd_maps *maps)
{
	struct opd_live_thread *thread =
		opd_tasks_add_process(&maps->tasks, 0, 0);

	if (thread) {
		opd_live_thread_rename(thread, "swapper");
		thread->process->program_state = OPD_PROGRAM_KERNEL;
	}
	return thread;
}

/* All that is known of it is its numbers. @process may be NULL. */
static struct opd_live_thread *add_gone_thread(struct opd_maps *maps,
					       struct opd_live_process *process,
					       const struct opd_moment *at)
{
	struct opd_live_thread *thread = NULL;

	if (!process) {
		thread = opd_tasks_add_process(&maps->tasks, at->tgid,
					       at->time_ns);
		if (!thread)
			return NULL;
		opd_live_thread_exit(thread, at->time_ns);
		if (at->tid == at->tgid)
			return thread;
		process = thread->process;
	}
	thread = opd_tasks_add_thread(&maps->tasks, process, at->tid,
				      at->time_ns);
	if (thread)
		opd_live_thread_exit(thread, at->time_ns);
	return thread;
}

struct opd_live_thread *opd_maps_discover(struct opd_maps *maps,
					  const struct opd_moment *at)
{
	if (!at->tid)
		return add_idle_thread(maps);

	opd_maps_adopt(maps, at->tgid);

	struct opd_live_thread *thread =
		opd_tasks_thread(&maps->tasks, at->tid);
	if (thread && thread->task.tgid == at->tgid)
		return thread;

	struct opd_live_process *process =
		opd_tasks_process(&maps->tasks, at->tgid);
	thread = process ? read_thread(maps, process, at->tid) : NULL;
	return thread ? thread : add_gone_thread(maps, process, at);
}
