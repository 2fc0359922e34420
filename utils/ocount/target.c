/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "utils/ocount/target.h"

#include <errno.h>
#include <limits.h>
#include <sched.h>
#include <string.h>

#include "libutil/file.h"
#include "libutil/text.h"

#define ONLINE_CPUS "/sys/devices/system/cpu/online"
#define TEXT_MAX (1 << 20)

struct task {
	int id, process, parent, threads;
	bool dead;
};

typedef OP_VEC(struct task) tasks;

bool ocount_ids_contain(const ocount_ids *ids, int id)
{
	op_vec_for_each(each, ids)
		if (*each == id)
			return true;
	return false;
}

static bool add_once(ocount_ids *ids, int id)
{
	return ocount_ids_contain(ids, id) || op_vec_push(ids, id);
}

static struct op_error *refuse_list(const char *list, bool cpus)
{
	return op_error_new(
		0, cpus ? "write it as 0,2-3" : "write it as 1200,1207",
		"bad list of %s '%s'", cpus ? "CPUs" : "ids", list);
}

static struct op_error *parse_list(const char *list, bool cpus, ocount_ids *ids)
{
	const char *rest = list;
	uint64_t id = 0, last = 0;

	if (!cpus && strchr(list, '-'))
		return refuse_list(list, cpus);
	do {
		if (!op_next_range(&rest, &id, &last) ||
		    (cpus ? last >= CPU_SETSIZE : !last || last >= INT_MAX))
			return refuse_list(list, cpus);
		for (; id <= last; id++)
			if (!add_once(ids, (int)id))
				return op_error_nomem();
	} while (*rest);
	return NULL;
}

struct op_error *ocount_target_add(struct ocount_target *target,
				   const char *list)
{
	return parse_list(list, ocount_target_is_cpus(target), &target->ids);
}

static struct op_error *list_online(ocount_ids *cpus)
{
	OP_AUTO(free) char *list = NULL;

	OP_TRY(op_error_advise(op_file_read(ONLINE_CPUS, TEXT_MAX, &list, NULL),
			       "mount /sys"));
	list[strcspn(list, "\n")] = '\0';
	return parse_list(list, true, cpus);
}

static int field(const char *status, const char *key)
{
	const char *at = strstr(status, key);

	return at ? (int)strtol(at + strlen(key), NULL, 10) : 0;
}

/* One that is not there is dead. */
static struct task read_task(int id)
{
	OP_AUTO(free) char *path = op_format("/proc/%d/status", id);
	OP_AUTO(free) char *status = NULL;

	if (path)
		op_error_free(op_file_read(path, TEXT_MAX, &status, NULL));
	if (!status)
		return (struct task){ .id = id, .dead = true };
	return (struct task){ .id = id,
			      .process = field(status, "\nTgid:"),
			      .parent = field(status, "\nPPid:"),
			      .threads = field(status, "\nThreads:"),
			      .dead = strstr(status, "\nState:\tZ") };
}

/* A process outlives its first thread for as long as it has others. */
static bool has_ended(const struct ocount_target *target, int id)
{
	struct task task = read_task(id);

	return task.dead &&
	       (target->mode == OCOUNT_THREADS || task.threads <= 1);
}

bool ocount_target_ended(const struct ocount_target *target)
{
	if (target->command || ocount_target_is_cpus(target))
		return false;
	op_vec_for_each(id, &target->ids)
		if (!has_ended(target, *id))
			return false;
	return true;
}

static struct op_error *check_cpus(const ocount_ids *cpus)
{
	OP_AUTO(op_vec_release) ocount_ids online = { 0 };

	OP_TRY(list_online(&online));
	op_vec_for_each(cpu, cpus)
		if (!ocount_ids_contain(&online, *cpu))
			return op_error_new(0, "choose from " ONLINE_CPUS,
					    "CPU %d is not online", *cpu);
	return NULL;
}

static struct op_error *check_task(const struct ocount_target *target, int id)
{
	bool threads = target->mode == OCOUNT_THREADS;
	int process = read_task(id).process;

	if (has_ended(target, id))
		return op_error_new(0, "give the id of one that is running",
				    "there is no %s %d",
				    threads ? "thread" : "process", id);
	if (!threads && process != id)
		return op_error_new(0, "give that, or use --thread-list",
				    "%d is a thread of process %d", id,
				    process);
	return NULL;
}

struct op_error *ocount_target_check(const struct ocount_target *target)
{
	if (ocount_target_is_cpus(target))
		return check_cpus(&target->ids);
	if (!target->command)
		op_vec_for_each(id, &target->ids)
			OP_TRY(check_task(target, *id));
	return NULL;
}

/* Add the entries of @path that are numbers. It may have vanished. */
static struct op_error *list_numbers(const char *path, ocount_ids *ids)
{
	OP_AUTO(closedir) DIR *dir = opendir(path);
	if (!dir)
		return errno == ENOENT || errno == ESRCH ?
			       NULL :
			       op_error_new(errno, NULL, "cannot list %s",
					    path);

	uint64_t id = 0;
	for (const struct dirent *entry; (entry = readdir(dir));)
		if (op_parse_u64(entry->d_name, 10, &id) &&
		    !op_vec_push(ids, (int)id))
			return op_error_nomem();
	return NULL;
}

/* ocount itself is left out, so that its own shell can be counted. */
static struct op_error *add_descendants(ocount_ids *family)
{
	OP_AUTO(op_vec_release) ocount_ids pids = { 0 };
	OP_AUTO(op_vec_release) tasks all = { 0 };

	OP_TRY(list_numbers("/proc", &pids));
	op_vec_for_each(pid, &pids)
		if (*pid != getpid() && !op_vec_push(&all, read_task(*pid)))
			return op_error_nomem();
	for (size_t i = 0; i < family->count; i++)
		op_vec_for_each(task, &all)
			if (task->parent == family->at[i] &&
			    !add_once(family, task->id))
				return op_error_nomem();
	return NULL;
}

static struct op_error *replace_by_threads(ocount_ids *ids)
{
	OP_AUTO(op_vec_release) ocount_ids family = *ids;

	*ids = (ocount_ids){ 0 };
	OP_TRY(add_descendants(&family));
	op_vec_for_each(pid, &family) {
		OP_AUTO(free) char *path = op_format("/proc/%d/task", *pid);

		OP_TRY(path ? list_numbers(path, ids) : op_error_nomem());
	}
	return NULL;
}

static int by_number(const void *a, const void *b)
{
	return OP_COMPARE(*(const int *)a, *(const int *)b);
}

struct op_error *ocount_target_places(const struct ocount_target *target,
				      ocount_ids *places)
{
	op_vec_for_each(id, &target->ids)
		if (!op_vec_push(places, *id))
			return op_error_nomem();
	if (target->mode == OCOUNT_SYSTEM)
		OP_TRY(list_online(places));
	if (target->mode == OCOUNT_PROCESSES)
		OP_TRY(replace_by_threads(places));
	op_vec_sort(places, by_number);
	return NULL;
}
