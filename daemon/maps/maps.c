/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Keeps the address maps up with the kernel's records. */
#include "daemon/maps/maps.h"

#include "libutil/clock.h"

/* How long after its exit, or its last sample, a thread is remembered. */
#define LINGER_NS OP_NS_PER_S
/* No record tells of an unmapping, so a map that has grown is read again. */
#define SPARE_MAPPINGS 32768

void opd_maps_init(struct opd_maps *maps, struct opd_images *images,
		   struct opd_opener *opener, struct opd_image *kernel)
{
	uint64_t awake_ns = op_monotonic_ns();

	*maps = (struct opd_maps){
		.images = images,
		.opener = opener,
		.kernel = kernel,
		.files = { .images = images, .opener = opener },
		.suspended_ns = op_clock_ns(CLOCK_BOOTTIME) - awake_ns,
	};
}

void opd_maps_release(struct opd_maps *maps)
{
	opd_tasks_release(&maps->tasks);
	opd_files_release(&maps->files);
	op_vec_release(&maps->execs);
}

struct opd_live_thread *opd_maps_thread(struct opd_maps *maps,
					const struct opd_moment *at)
{
	struct opd_live_thread *thread =
		opd_tasks_thread(&maps->tasks, at->tid);

	if (!thread || thread->task.tgid != at->tgid)
		return opd_maps_discover(maps, at);
	/* Taking a large process apart takes many seconds. */
	if (thread->exited_ns && thread->process->program_state)
		thread->exited_ns = OP_MAX(thread->exited_ns, at->time_ns);
	return thread;
}

/* Whether /proc was read after the record, and so has its effect already. */
static bool is_history(const struct opd_live_process *process,
		       const struct opd_moment *at)
{
	return process && at->time_ns < process->read_ns;
}

static struct opd_live_thread *
fork_process(struct opd_maps *maps, const struct opd_moment *at,
	     const struct opd_live_process *parent)
{
	struct opd_live_thread *thread =
		opd_tasks_add_process(&maps->tasks, at->tgid, at->time_ns);
	if (!thread)
		return NULL;

	struct opd_live_process *child = thread->process;
	child->parent = parent->tgid;
	if (opd_maps_hold_at(maps, parent, at->time_ns)) {
		child->space = opd_space_share(parent->space);
		child->mappings_read = parent->mappings_read;
		child->program = opd_mapping_copy(&parent->program);
		child->program_state = parent->program_state;
	}
	return thread;
}

void opd_maps_fork(struct opd_maps *maps, const struct opd_moment *child,
		   uint32_t parent_tgid, uint32_t parent_tid)
{
	const struct opd_moment from = { child->time_ns, parent_tgid,
					 parent_tid };
	/* Tasks outside our pid namespace have the number 0. */
	if (!child->tid || child->tid == parent_tid ||
	    child->tid == parent_tgid ||
	    (child->tid != child->tgid && child->tgid != parent_tgid))
		return;

	const struct opd_live_thread *parent = opd_maps_thread(maps, &from);
	if (!parent ||
	    is_history(opd_tasks_process(&maps->tasks, child->tgid), child))
		return;

	const struct opd_task inherited = parent->task;
	struct opd_live_thread *thread =
		child->tid == child->tgid ?
			fork_process(maps, child, parent->process) :
			opd_tasks_add_thread(&maps->tasks, parent->process,
					     child->tid, child->time_ns);
	if (!thread)
		return;
	opd_live_thread_rename(thread, inherited.name);
	if (child->tid == child->tgid && !thread->process->program_state &&
	    !opd_maps_distrusted(maps))
		opd_maps_read(maps, child->tgid);
}

/* The thread that execs takes the leader's number, and the others are gone. */
void opd_maps_exec(struct opd_maps *maps, const struct opd_moment *at,
		   const char *name)
{
	struct opd_live_thread *thread = at->tid ? opd_maps_thread(maps, at) :
						   NULL;
	if (!thread || is_history(thread->process, at))
		return;

	if (thread->exited_ns)
		free(OP_MOVE(thread->sources));
	opd_live_process_reset(thread->process, at->time_ns);
	opd_live_thread_revive(thread);
	opd_live_thread_rename(thread, name);
	thread->process->program_state = OPD_PROGRAM_AWAITED;
	thread->process->valid_ns = 0;
	thread->process->exec_ns = at->time_ns;
	(void)op_vec_push(&maps->execs, at->tgid);
}

void opd_maps_rename(struct opd_maps *maps, const struct opd_moment *at,
		     const char *name)
{
	struct opd_live_thread *thread = at->tid ? opd_maps_thread(maps, at) :
						   NULL;

	if (thread && !is_history(thread->process, at))
		opd_live_thread_rename(thread, name);
}

static bool has_image(struct opd_space *space, uint64_t address)
{
	const struct opd_mapping *old = opd_space_find(space, address);

	return old && (old->image || old->file || old->may_be_text);
}

/*
 * Anonymous code in the place of a file's is looked at now, while the process
 * lives, and at its first sample, in case it has not been filled yet.
 */
static void insert(struct opd_maps *maps, struct opd_live_process *process,
		   struct opd_mapping *mapping)
{
	uint64_t middle = mapping->start + (mapping->end - mapping->start) / 2;

	mapping->may_be_text = !mapping->image &&
			       (has_image(process->space, mapping->start) ||
				has_image(process->space, middle));
	opd_space_insert(&process->space, mapping);
	if (mapping->may_be_text)
		opd_maps_reclaim(maps, process, mapping->start, mapping->end,
				 middle);
}

void opd_maps_map(struct opd_maps *maps, const struct opd_moment *at,
		  const struct opd_region *region)
{
	if (!at->tid || at->time_ns < maps->trusted_ns)
		return;

	const struct opd_live_thread *thread = opd_maps_thread(maps, at);
	if (!thread || is_history(thread->process, at))
		return;

	struct opd_live_process *process = thread->process;
	OP_AUTO(opd_mapping_release)
	struct opd_mapping mapping = opd_maps_mapping(maps, region);
	opd_maps_open(maps, process, &mapping, at->time_ns);
	insert(maps, process, &mapping);
	if (region->inode)
		opd_maps_offer_program(process, &mapping, region->path);

	if (process->space &&
	    process->space->mappings.count >
		    2 * process->mappings_read + SPARE_MAPPINGS) {
		process->mappings_read = process->space->mappings.count;
		opd_maps_read(maps, at->tgid);
	}
}

void opd_maps_exit(struct opd_maps *maps, const struct opd_moment *at)
{
	struct opd_live_thread *thread =
		at->tid ? opd_tasks_thread(&maps->tasks, at->tid) : NULL;

	maps->exited_tid = at->tid;
	if (thread && thread->task.start_ns <= at->time_ns)
		opd_live_thread_exit(thread, at->time_ns);
}

void opd_maps_distrust(struct opd_maps *maps)
{
	maps->trusted_ns = UINT64_MAX;
}

void opd_maps_sweep(struct opd_maps *maps, uint64_t time_ns)
{
	if (time_ns < maps->swept_ns + LINGER_NS)
		return;
	maps->swept_ns = time_ns;
	opd_tasks_sweep(&maps->tasks, time_ns - LINGER_NS);
	opd_files_sweep(&maps->files, time_ns);
}
