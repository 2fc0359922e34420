/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "daemon/maps/tasks.h"

#include <string.h>

static struct opd_live_thread **recent(struct opd_tasks *tasks, uint32_t tid)
{
	return &tasks->recent[tid % OP_COUNT(tasks->recent)];
}

struct opd_live_thread *opd_tasks_thread(struct opd_tasks *tasks, uint32_t tid)
{
	struct opd_live_thread **slot = recent(tasks, tid);

	if (!*slot || (*slot)->task.tid != tid)
		*slot = op_map_get(&tasks->threads, &tid, sizeof(tid));
	return *slot;
}

struct opd_live_process *opd_tasks_process(const struct opd_tasks *tasks,
					   uint32_t tgid)
{
	return op_map_get(&tasks->processes, &tgid, sizeof(tgid));
}

static void free_process(struct opd_tasks *tasks,
			 struct opd_live_process *process)
{
	if (opd_tasks_process(tasks, process->tgid) == process)
		op_map_remove(&tasks->processes, &process->tgid,
			      sizeof(process->tgid));
	opd_space_clear(&process->space);
	opd_mapping_release(&process->program);
	free(process);
}

/* @thread is out of the table already. */
static void free_thread(struct opd_tasks *tasks, struct opd_live_thread *thread)
{
	*recent(tasks, thread->task.tid) = NULL;
	opd_live_thread_exit(thread, 1);
	LIST_REMOVE(thread, siblings);
	if (LIST_EMPTY(&thread->process->threads))
		free_process(tasks, thread->process);
	free(thread->sources);
	free(thread);
}

struct opd_live_thread *opd_tasks_add_thread(struct opd_tasks *tasks,
					     struct opd_live_process *process,
					     uint32_t tid, uint64_t start_ns)
{
	struct opd_live_thread *old = opd_tasks_thread(tasks, tid);
	struct opd_live_thread *thread = calloc(1, sizeof(*thread));

	if (!thread ||
	    !op_map_put(&tasks->threads, &tid, sizeof(tid), thread)) {
		free(thread);
		return NULL;
	}
	thread->task = (struct opd_task){ .start_ns = start_ns,
					  .process_start_ns = process->start_ns,
					  .tid = tid,
					  .tgid = process->tgid };
	thread->process = process;
	LIST_INSERT_HEAD(&process->threads, thread, siblings);
	process->running++;
	if (old)
		free_thread(tasks, old);
	return thread;
}

struct opd_live_thread *opd_tasks_add_process(struct opd_tasks *tasks,
					      uint32_t tgid, uint64_t start_ns)
{
	struct opd_live_process *old = opd_tasks_process(tasks, tgid);
	if (old)
		opd_live_process_reset(old, start_ns);

	struct opd_live_process *process = calloc(1, sizeof(*process));
	if (!process)
		return NULL;
	process->tgid = tgid;
	process->start_ns = start_ns;

	struct opd_live_thread *thread = NULL;
	if (op_map_put(&tasks->processes, &tgid, sizeof(tgid), process))
		thread = opd_tasks_add_thread(tasks, process, tgid, start_ns);
	if (!thread)
		free_process(tasks, process);
	return thread;
}

void opd_live_thread_rename(struct opd_live_thread *thread, const char *name)
{
	char padded[OPD_COMM_SIZE] = { 0 };

	memcpy(padded, name, strnlen(name, sizeof(padded) - 1));
	memcpy(thread->task.name, padded, sizeof(padded));
	thread->counted = NULL;
}

void opd_live_thread_exit(struct opd_live_thread *thread, uint64_t time_ns)
{
	if (thread->exited_ns)
		return;
	thread->exited_ns = OP_MAX(time_ns, 1);
	if (thread->task.tid == thread->task.tgid)
		thread->process->leader_exited = true;
	if (!--thread->process->running)
		opd_space_clear(&thread->process->space);
}

void opd_live_thread_revive(struct opd_live_thread *thread)
{
	if (thread->exited_ns)
		thread->process->running++;
	thread->exited_ns = 0;
	if (thread->task.tid == thread->task.tgid)
		thread->process->leader_exited = false;
}

void opd_live_process_reset(struct opd_live_process *process, uint64_t time_ns)
{
	for (struct opd_live_thread *thread = LIST_FIRST(&process->threads);
	     thread; thread = LIST_NEXT(thread, siblings))
		opd_live_thread_exit(thread, time_ns);
	opd_space_clear(&process->space);
	opd_mapping_release(&process->program);
	process->program_state = OPD_PROGRAM_UNKNOWN;
	process->mappings_read = 0;
}

/* The oldest thread that runs: a leader that has exited shows no memory. */
uint32_t opd_live_process_pid(const struct opd_live_process *process)
{
	uint32_t pid = process->tgid;

	if (!process->leader_exited)
		return pid;
	for (struct opd_live_thread *thread = LIST_FIRST(&process->threads);
	     thread; thread = LIST_NEXT(thread, siblings))
		if (!thread->exited_ns)
			pid = thread->task.tid;
	return pid;
}

void opd_tasks_sweep(struct opd_tasks *tasks, uint64_t time_ns)
{
	op_map_for_each(entry, &tasks->threads) {
		const struct opd_live_thread *thread = entry->value;

		if (thread->exited_ns && thread->exited_ns < time_ns)
			free_thread(tasks,
				    op_map_remove(&tasks->threads, entry->key,
						  entry->key_size));
	}
}

void opd_tasks_release(struct opd_tasks *tasks)
{
	op_map_for_each(entry, &tasks->threads)
		free_thread(tasks, entry->value);
	op_map_release(&tasks->threads, NULL);
	op_map_release(&tasks->processes, NULL);
}
