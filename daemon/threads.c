/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "daemon/threads.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <string.h>

#include "libutil/clock.h"
#include "libutil/map.h"
#include "libutil/text.h"

#define ARGUMENTS_MAX 32768
/*
 * In the midst of an exec a process has a name, but no arguments yet. And the
 * name of a wrapper that has gone may return, with the program that it wraps.
 */
#define ATTEMPTS 4
#define RETRY_NS (5 * OP_NS_PER_MS)
/* For this long after a process is born, others are likely to be. */
#define EAGER_NS (2 * OP_NS_PER_S)
/* A thread that lives but stays without samples is dropped too, in the end. */
#define IDLE_FLUSHES_MAX 120
#define RECENT_SLOTS 256

struct opd_threads {
	struct opd_opener *opener;
	struct op_map threads; /* by struct opd_task */
	struct op_map processes; /* by struct process_key */
	struct opd_thread *recent[RECENT_SLOTS]; /* by tid: saves the hashing */
	uint64_t boot_ns; /* the epoch's time when CLOCK_MONOTONIC was 0 */
	size_t text_bytes;
	uint64_t born_ns; /* the latest start of a sampled process */
};

struct process_key {
	uint64_t tgid, start_ns;
};

struct opd_threads *opd_threads_new(struct opd_opener *opener)
{
	struct opd_threads *threads = calloc(1, sizeof(*threads));

	if (threads) {
		threads->opener = opener;
		threads->boot_ns =
			op_clock_ns(CLOCK_REALTIME) - op_monotonic_ns();
	}
	return threads;
}

static size_t length_of(const char *text)
{
	return text ? strlen(text) : 0;
}

static void free_thread(void *value)
{
	struct opd_thread *thread = value;

	free((char *)thread->record.name);
	free((char *)thread->record.cgroup);
	free((char *)thread->record.arguments);
	free(thread);
}

static void free_process(void *value)
{
	struct opd_process *process = value;

	opd_image_put(process->application);
	free(process->arguments);
	free(process);
}

void opd_threads_free(struct opd_threads *threads)
{
	if (!threads)
		return;
	op_map_release(&threads->threads, free_thread);
	op_map_release(&threads->processes, free_process);
	free(threads);
}

static uint64_t wall_ms(const struct opd_threads *threads, uint64_t ns)
{
	return (threads->boot_ns + ns) / OP_NS_PER_MS;
}

bool opd_started_by(uint64_t start_ticks, uint64_t time_ns)
{
	uint64_t tick_ns = OP_NS_PER_S / sysconf(_SC_CLK_TCK);
	uint64_t awake_ns = op_monotonic_ns();
	/* The ticks count the time asleep too. */
	uint64_t asleep_ns = op_clock_ns(CLOCK_BOOTTIME) - awake_ns;

	return start_ticks * tick_ns <= time_ns + asleep_ns + tick_ns;
}

/* Whether /proc shows @task still: not a later thread, nor a later program. */
static bool is_current(struct opd_threads *threads, const struct opd_task *task)
{
	OP_AUTO(free)
	char *stat = opd_read_system(threads->opener, NULL,
				     "/proc/%u/task/%u/stat", task->tgid,
				     task->tid);
	const char *name = stat ? strchr(stat, '(') : NULL;
	const char *rest = stat ? strrchr(stat, ')') : NULL;
	size_t length = strnlen(task->name, OPD_COMM_SIZE);
	if (!name || rest != name + 1 + length ||
	    memcmp(name + 1, task->name, length) != 0)
		return false;

	for (int field = 3; rest && field <= 22; field++)
		rest = strchr(rest + 1, ' ');
	return rest && opd_started_by(strtoull(rest, NULL, 10), task->start_ns);
}

static char *read_cgroup(struct opd_threads *threads,
			 const struct opd_task *task)
{
	OP_AUTO(free)
	char *text = opd_read_system(threads->opener, NULL,
				     "/proc/%u/task/%u/cgroup", task->tgid,
				     task->tid);

	for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
		const char *unified = op_skip_prefix(line, "0::");

		if (unified)
			return strdup(unified);
	}
	return NULL;
}

static char *read_arguments(struct opd_threads *threads, uint32_t tgid)
{
	OP_AUTO(close)
	int fd = opd_open_system(threads->opener, "/proc/%u/cmdline", tgid);
	char text[ARGUMENTS_MAX];
	ssize_t size = fd < 0 ? 0 : read(fd, text, sizeof(text));

	while (size > 0 && !text[size - 1])
		size--;
	for (ssize_t i = 0; i < size; i++)
		if (!text[i])
			text[i] = ' ';
	return size > 0 ? strndup(text, size) : NULL;
}

/* Add what only /proc knows, if the thread is still there to ask. */
static void describe(struct opd_threads *threads, struct opd_thread *thread)
{
	const struct opd_task *task = &thread->task;
	struct opd_process *process = thread->process;

	thread->retry_ns = 0;
	thread->lacks_text = threads->text_bytes >= OPD_THREAD_TEXT_MAX;
	if (thread->lacks_text)
		return;

	/* A new name for the main thread is what an exec looks like. */
	bool ask = !process->arguments || task->tid == task->tgid;
	OP_AUTO(free)
	char *arguments = ask ? read_arguments(threads, task->tgid) : NULL;
	OP_AUTO(free) char *cgroup = read_cgroup(threads, task);
	bool current = (cgroup || arguments) && is_current(threads, task);

	if ((!current || (ask && !arguments)) && ++thread->attempts < ATTEMPTS)
		thread->retry_ns = op_monotonic_ns() + RETRY_NS;
	if (!current)
		return;

	threads->text_bytes -=
		thread->text_bytes + length_of(process->arguments);
	free((char *)thread->record.cgroup);
	thread->record.cgroup = OP_MOVE(cgroup);
	if (arguments && task->tid == task->tgid)
		thread->record.arguments = strdup(arguments);
	if (arguments && !op_text_equal(arguments, process->arguments)) {
		free(process->arguments);
		process->arguments = OP_MOVE(arguments);
		process->arguments_stored = false;
	}
	thread->text_bytes = length_of(thread->record.cgroup) +
			     length_of(thread->record.arguments);
	threads->text_bytes +=
		thread->text_bytes + length_of(process->arguments);
}

static struct opd_thread *add_thread(struct opd_threads *threads,
				     const struct opd_task *task,
				     uint32_t parent)
{
	const struct process_key key = { task->tgid, task->process_start_ns };
	struct opd_process *process = op_map_ensure(
		&threads->processes, &key, sizeof(key), sizeof(*process));
	struct opd_thread *thread = process ? op_map_ensure(&threads->threads,
							    task, sizeof(*task),
							    sizeof(*thread)) :
					      NULL;
	if (!thread)
		return NULL;

	process->tgid = task->tgid;
	process->start_ns = task->process_start_ns;
	process->thread_count++;
	threads->born_ns = OP_MAX(threads->born_ns, process->start_ns);
	thread->task = *task;
	thread->process = process;
	thread->record = (struct odb_thread){
		.tid = task->tid,
		.start_ms = wall_ms(threads, task->start_ns),
		.tgid = task->tgid,
		.process_start_ms = wall_ms(threads, task->process_start_ns),
		.parent = parent,
		.name = strndup(task->name, OPD_COMM_SIZE),
	};
	if (task->tid)
		describe(threads, thread);
	return thread;
}

static struct opd_thread *other_threads(struct opd_threads *threads)
{
	/* The start time keeps it apart from the idle task. */
	static const struct opd_task task = { .start_ns = OP_NS_PER_MS,
					      .process_start_ns = OP_NS_PER_MS,
					      .name = OPD_OTHER_THREADS };
	struct opd_thread *thread =
		op_map_get(&threads->threads, &task, sizeof(task)) ?:
			add_thread(threads, &task, 0);

	if (thread)
		thread->process->is_many = true;
	return thread;
}

struct opd_thread *opd_threads_get(struct opd_threads *threads,
				   const struct opd_task *task, uint32_t parent)
{
	struct opd_thread **recent = &threads->recent[task->tid % RECENT_SLOTS];

	if (!*recent || memcmp(&(*recent)->task, task, sizeof(*task)) != 0)
		*recent = op_map_get(&threads->threads, task, sizeof(*task));
	/* There is always room for the idle task. */
	if (!*recent && (task->tid || task->start_ns) &&
	    threads->threads.count >= OPD_THREADS_MAX)
		return other_threads(threads);
	if (!*recent)
		*recent = add_thread(threads, task, parent);
	else if ((*recent)->retry_ns &&
		 op_monotonic_ns() >= (*recent)->retry_ns)
		describe(threads, *recent);
	return *recent;
}

bool opd_threads_are_being_born(const struct opd_threads *threads)
{
	return op_monotonic_ns() < threads->born_ns + EAGER_NS;
}

struct op_error *opd_thread_store(struct opd_thread *thread,
				  struct odb_writer *writer)
{
	struct opd_process *process = thread->process;

	thread->idle_flushes = 0;
	if (thread->record.id)
		return NULL;

	/*
	 * A main thread has the arguments of its own program. One of the others
	 * speaks for them all, since there may be thousands.
	 */
	struct odb_thread record = thread->record;
	bool speaks = record.tid != record.tgid && !process->arguments_stored;
	if (speaks)
		record.arguments = process->arguments;
	OP_TRY(odb_put_thread(writer, &record));
	thread->record.id = record.id;
	process->arguments_stored |= speaks;
	return NULL;
}

static bool is_stale(struct opd_thread *thread, bool crowded)
{
	if (thread->idle_flushes++ < 2)
		return false;
	return crowded || thread->idle_flushes > IDLE_FLUSHES_MAX ||
	       (thread->task.tid && kill((pid_t)thread->task.tid, 0) < 0 &&
		errno == ESRCH);
}

void opd_threads_sweep(struct opd_threads *threads)
{
	bool crowded = threads->threads.count > OPD_THREADS_MAX / 2 ||
		       threads->text_bytes > OPD_THREAD_TEXT_MAX / 2;

	memset(threads->recent, 0, sizeof(threads->recent));
	op_map_for_each(entry, &threads->threads) {
		struct opd_thread *thread = entry->value;

		if (!is_stale(thread, crowded))
			continue;
		threads->text_bytes -= thread->text_bytes;
		thread->process->thread_count--;
		op_map_remove(&threads->threads, entry->key, entry->key_size);
		free_thread(thread);
	}
	op_map_for_each(entry, &threads->processes) {
		struct opd_process *process = entry->value;

		if (process->thread_count)
			continue;
		threads->text_bytes -= length_of(process->arguments);
		op_map_remove(&threads->processes, entry->key, entry->key_size);
		free_process(process);
	}
}

void opd_threads_forget_ids(struct opd_threads *threads)
{
	op_map_for_each(entry, &threads->threads) {
		struct opd_thread *thread = entry->value;

		thread->record.id = 0;
		thread->process->arguments_stored = false;
	}
}
