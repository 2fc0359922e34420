/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "daemon/maps/proc.h"

#include <elf.h>
#include <string.h>
#include <sys/sysmacros.h>

#include "libutil/file.h"
#include "libutil/text.h"

/* The fields of /proc/PID/stat, and its flags, as proc(5) has them. */
enum {
	STAT_STATE = 3,
	STAT_PARENT = 4,
	STAT_FLAGS = 9,
	STAT_START = 22,
	STAT_CPU = 39
};
enum {
	TASK_EXITING = 0x4,
	TASK_IN_KERNEL = 0x200000
};

/* Takes @fd over. */
static void list_numbers(int fd, opd_pids *pids)
{
	OP_AUTO(closedir) DIR *dir = fd < 0 ? NULL : fdopendir(fd);
	if (!dir) {
		op_close(&fd);
		return;
	}

	uint64_t pid;
	for (const struct dirent *entry; (entry = readdir(dir));)
		if (op_parse_u64(entry->d_name, 10, &pid) &&
		    !op_vec_push(pids, pid))
			return;
}

void opd_proc_list(struct opd_opener *opener, opd_pids *pids)
{
	list_numbers(opd_open_system(opener, "/proc"), pids);
}

void opd_proc_list_threads(struct opd_opener *opener, uint32_t tgid,
			   opd_pids *pids)
{
	list_numbers(opd_open_system(opener, "/proc/%u/task", tgid), pids);
}

void opd_proc_list_children(struct opd_opener *opener, uint32_t tgid,
			    uint32_t tid, opd_pids *pids)
{
	size_t size;
	OP_AUTO(free)
	char *text = opd_read_system(opener, &size, "/proc/%u/task/%u/children",
				     tgid, tid);
	uint64_t pid;

	for (char *rest = text; rest;)
		if (op_parse_u64(strsep(&rest, " "), 10, &pid) &&
		    !op_vec_push(pids, pid))
			return;
}

void opd_proc_list_tree(struct opd_opener *opener, uint32_t root,
			opd_pids *pids)
{
	OP_AUTO(op_vec_release) opd_pids all = { 0 };

	opd_proc_list(opener, &all);
	OP_AUTO(free) uint32_t *parents = calloc(all.count + 1, sizeof(root));
	if (!op_vec_push(pids, root) || !parents)
		return;

	struct opd_proc_task task;
	for (size_t i = 0; i < all.count; i++)
		if (all.at[i] != root &&
		    opd_proc_read_task(opener, all.at[i], all.at[i], &task))
			parents[i] = task.parent;

	for (size_t next = pids->count - 1; next < pids->count; next++)
		for (size_t i = 0; i < all.count; i++)
			if (parents[i] == pids->at[next] &&
			    !op_vec_push(pids, all.at[i]))
				return;
}

static bool parse_task(char *text, struct opd_proc_task *task)
{
	/* The name may hold anything, parentheses too. */
	const char *name = strchr(text, '(');
	char *rest = strrchr(text, ')');
	if (!name || !rest || rest < name || rest[1] != ' ')
		return false;

	*task = (struct opd_proc_task){ 0 };
	memcpy(task->name, name + 1,
	       OP_MIN(rest - name - 1, OPD_COMM_SIZE - 1));
	rest += 2;
	task->runnable = *rest == 'R';

	uint64_t fields[STAT_CPU + 1];
	for (int i = STAT_STATE; i <= STAT_CPU; i++) {
		if (!rest)
			return false;
		fields[i] = strtoull(strsep(&rest, " "), NULL, 10);
	}
	task->parent = fields[STAT_PARENT];
	task->cpu = fields[STAT_CPU];
	task->exiting = fields[STAT_FLAGS] & TASK_EXITING;
	task->in_kernel = fields[STAT_FLAGS] & TASK_IN_KERNEL;
	task->start_ticks = fields[STAT_START];
	return true;
}

bool opd_proc_read_task(struct opd_opener *opener, uint32_t tgid, uint32_t tid,
			struct opd_proc_task *ret)
{
	size_t size;
	OP_AUTO(free)
	char *text = opd_read_system(opener, &size, "/proc/%u/task/%u/stat",
				     tgid, tid);

	return text && parse_task(text, ret);
}

char *opd_proc_read_maps(struct opd_opener *opener, uint32_t tid)
{
	size_t size;

	return opd_read_system(opener, &size, "/proc/%u/maps", tid);
}

/* Shared and huge anonymous memory has an inode, and one of these names. */
bool opd_region_is_anonymous(const struct opd_region *region)
{
	static const char *const prefixes[] = { "/dev/zero", "/SYSV",
						"/anon_hugepage", "//anon" };

	for (size_t i = 0; i < OP_COUNT(prefixes); i++)
		if (op_skip_prefix(region->path, prefixes[i]))
			return true;
	return !region->inode || region->path[0] == '[';
}

/* A number, and the one character that follows it. */
static uint64_t take_number(char **at, int base)
{
	uint64_t number = strtoull(*at, at, base);

	*at += **at != '\0';
	return number;
}

/* The one escape in a path of /proc/PID/maps. */
static void restore_newlines(char *path)
{
	while ((path = strstr(path, "\\012"))) {
		*path++ = '\n';
		memmove(path, path + 3, strlen(path + 3) + 1);
	}
}

/* START-END rwxp OFFSET MAJOR:MINOR INODE PATH */
static bool parse_region(char *line, struct opd_region *region)
{
	*region = (struct opd_region){ .start = take_number(&line, 16) };
	region->end = take_number(&line, 16);
	if (strnlen(line, 5) < 5)
		return false;
	region->readable = line[0] == 'r';
	region->writable = line[1] == 'w';
	region->executable = line[2] == 'x';
	line += 5;
	region->offset = take_number(&line, 16);

	unsigned int major = take_number(&line, 16);
	unsigned int minor = take_number(&line, 16);
	region->device = makedev(major, minor);
	region->inode = take_number(&line, 10);
	line += strspn(line, " ");
	restore_newlines(line);
	region->path = line;
	return true;
}

bool opd_proc_next_mapping(char **cursor, struct opd_region *ret)
{
	while (*cursor)
		if (parse_region(strsep(cursor, "\n"), ret))
			return true;
	return false;
}

bool opd_proc_next_region(char **cursor, struct opd_region *ret)
{
	while (opd_proc_next_mapping(cursor, ret))
		if (ret->executable)
			return true;
	return false;
}

uint64_t opd_proc_entry_point(struct opd_opener *opener, uint32_t tid,
			      bool wide)
{
	size_t size = 0, word = wide ? sizeof(uint64_t) : sizeof(uint32_t);
	OP_AUTO(free)
	char *pairs = opd_read_system(opener, &size, "/proc/%u/auxv", tid);

	for (size_t at = 0; pairs && at + 2 * word <= size; at += 2 * word) {
		uint64_t type = 0, value = 0; /* little-endian */

		memcpy(&type, pairs + at, word);
		memcpy(&value, pairs + at + word, word);
		if (type == AT_ENTRY)
			return value;
	}
	return 0;
}
