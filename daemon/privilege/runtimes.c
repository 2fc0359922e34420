/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "daemon/privilege/runtimes.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/openat2.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "libutil/file.h"
#include "libutil/text.h"

#define STATUS_MAX (1 << 20)

static int open_process(pid_t pid)
{
	char name[32];

	snprintf(name, sizeof(name), "/proc/%d", pid);
	return open(name, O_PATH | O_CLOEXEC);
}

/* The place of @path as a process with this @root sees it, or -1. */
static int find_in_root(int root, const char *path)
{
	struct open_how how = { .flags = O_PATH | O_CLOEXEC,
				.resolve = RESOLVE_IN_ROOT |
					   RESOLVE_NO_MAGICLINKS };

	return (int)syscall(SYS_openat2, root, path, &how, sizeof(how));
}

/* The last number on the line of @status that begins with @label; or -1. */
static long last_number(const char *status, const char *label)
{
	const char *line = strstr(status, label);
	const char *end = line ? strchr(line + 1, '\n') : NULL;
	const char *tab = end ? memrchr(line, '\t', end - line) : NULL;

	return tab ? strtol(tab, NULL, 10) : -1;
}

static int read_status(struct opd_known_runtime *runtime, int process)
{
	OP_AUTO(close) int fd = openat(process, "status", O_RDONLY | O_CLOEXEC);
	OP_AUTO(free) char *status = NULL;
	if (fd < 0 || op_read_all(fd, STATUS_MAX, &status, NULL))
		return -ESRCH;

	long own_pid = last_number(status, "\nNStgid:");
	runtime->uid = last_number(status, "\nUid:");
	runtime->own_pid = own_pid > 0 ? (pid_t)own_pid : runtime->pid;
	return 0;
}

static bool is_our_tmp(int tmp)
{
	struct stat ours, theirs;

	return stat("/tmp", &ours) == 0 && fstat(tmp, &theirs) == 0 &&
	       ours.st_dev == theirs.st_dev && ours.st_ino == theirs.st_ino;
}

static int look(struct opd_known_runtime *runtime)
{
	OP_AUTO(close) int process = open_process(runtime->pid);
	OP_AUTO(close) int root = openat(process, "root", O_PATH | O_CLOEXEC);
	if (root < 0)
		return errno == EACCES ? -EACCES : -ESRCH;

	OP_AUTO(close) int tmp = find_in_root(root, "/tmp");
	int result = read_status(runtime, process);
	if (result)
		return result;

	op_close(&runtime->tmp);
	runtime->shares_tmp = is_our_tmp(tmp);
	if (!runtime->shares_tmp)
		runtime->tmp = op_move_fd(&tmp);
	return 0;
}

/* A second name could be one that another user gave to any of its files. */
static int open_owned(const struct opd_known_runtime *runtime, int place)
{
	struct stat st;
	char same[32];

	if (place < 0 || fstat(place, &st) < 0)
		return -ENOENT;
	if (!S_ISREG(st.st_mode) || st.st_uid != runtime->uid ||
	    st.st_nlink > 1)
		return -EPERM;
	snprintf(same, sizeof(same), "/proc/self/fd/%d", place);
	return op_open_regular(AT_FDCWD, same);
}

static int open_map(const struct opd_known_runtime *runtime)
{
	char name[32];

	snprintf(name, sizeof(name), "%sperf-%d.map",
		 runtime->shares_tmp ? "/tmp/" : "", runtime->own_pid);
	OP_AUTO(close)
	int place = openat(runtime->tmp, name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
	return open_owned(runtime, place);
}

static int open_dump_below(const struct opd_known_runtime *runtime, int root,
			   const char *path, uint64_t inode)
{
	OP_AUTO(close) int place = find_in_root(root, path);
	struct stat st;

	/* An overlay may put the layer in the number's top bits. */
	if (place < 0 || fstat(place, &st) < 0 || (st.st_ino ^ inode) << 16)
		return -ENOENT;
	return open_owned(runtime, place);
}

/* After a chroot, /proc gives the path from our root rather than from its. */
static int open_dump(const struct opd_known_runtime *runtime, const char *path,
		     uint64_t inode)
{
	char name[32];

	/* A child has that of its parent mapped too. */
	snprintf(name, sizeof(name), "jit-%d.dump", runtime->own_pid);
	if (strcmp(op_base_name(path), name) != 0)
		return -EPERM;

	OP_AUTO(close) int process = open_process(runtime->pid);
	OP_AUTO(close) int root = openat(process, "root", O_PATH | O_CLOEXEC);
	int fd = open_dump_below(runtime, root, path, inode);
	char prefix[PATH_MAX] = "";
	if (fd != -ENOENT ||
	    readlinkat(process, "root", prefix, sizeof(prefix) - 1) <= 1)
		return fd;

	const char *rest = op_skip_prefix(path, prefix);
	return rest ? open_dump_below(runtime, root, rest, inode) : fd;
}

/* Until it is seen, a process can only be taken for one like ourselves. */
static void reset(struct opd_known_runtime *runtime, pid_t pid)
{
	if (runtime->pid)
		op_close(&runtime->tmp);
	*runtime = (struct opd_known_runtime){ .pid = pid,
					       .own_pid = pid,
					       .uid = geteuid(),
					       .shares_tmp = true,
					       .tmp = -1 };
}

int opd_serve_runtime(struct opd_known_runtimes *runtimes,
		      const struct opd_runtime_request *request,
		      const char *path)
{
	if (request->slot >= OPD_RUNTIME_SLOTS || request->pid <= 0)
		return -EINVAL;

	struct opd_known_runtime *runtime = &runtimes->slots[request->slot];
	if (runtime->pid != request->pid)
		reset(runtime, request->pid);
	switch (request->verb) {
	case OPD_RUNTIME_HOLD:
		return look(runtime);
	case OPD_RUNTIME_LET_GO:
		op_close(&runtime->tmp);
		return 0;
	case OPD_RUNTIME_OPEN_MAP:
		return open_map(runtime);
	case OPD_RUNTIME_OPEN_DUMP:
		return open_dump(runtime, path, request->inode);
	default:
		reset(runtime, 0);
		return 0;
	}
}
