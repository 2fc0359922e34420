/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "utils/opcontrol/holders.h"

#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "libop/session.h"
#include "libutil/clock.h"
#include "libutil/file.h"
#include "libutil/text.h"
#include "utils/opcontrol/daemon.h"

#define MAX_PROC_FILE_BYTES 65536
#define POLL_PAUSE_US 5000

static char *read_proc(const char *pid, const char *file, const char *fd)
{
	OP_AUTO(free) char *path = op_format("/proc/%s/%s%s", pid, file, fd);
	char *text = NULL;

	if (path)
		op_error_free(
			op_file_read(path, MAX_PROC_FILE_BYTES, &text, NULL));
	return text;
}

/* To have the file open is not enough: so has a daemon that waits for it. */
static bool is_locked_by(const char *pid, const char *fd)
{
	OP_AUTO(free) char *info = read_proc(pid, "fdinfo/", fd);
	const char *lock = info ? strstr(info, " OFDLCK ") : NULL;

	return lock && strstr(lock, " WRITE ");
}

static bool holds(const char *pid, const struct stat *lock)
{
	OP_AUTO(free) char *path = op_format("/proc/%s/fd", pid);
	OP_AUTO(closedir) DIR *fds = path ? opendir(path) : NULL;
	struct stat st;

	for (const struct dirent *fd; fds && (fd = readdir(fds));)
		if (fstatat(dirfd(fds), fd->d_name, &st, 0) == 0 &&
		    st.st_dev == lock->st_dev && st.st_ino == lock->st_ino &&
		    is_locked_by(pid, fd->d_name))
			return true;
	return false;
}

static void consider(struct holders *holders, const char *pid,
		     const struct stat *lock)
{
	uint64_t number;
	if (!op_parse_u64(pid, 10, &number))
		return;

	OP_AUTO(free) char *name = read_proc(pid, "comm", "");
	if (!op_text_equal(name, DAEMON_NAME "\n"))
		return;

	/* First, so that it cannot mean a later process than the one checked.
	 */
	OP_AUTO(close)
	int pidfd = (int)syscall(SYS_pidfd_open, (pid_t)number, 0);
	if (pidfd >= 0 && holds(pid, lock) &&
	    op_vec_push(&holders->pidfds, pidfd))
		op_move_fd(&pidfd);
}

struct holders holders_find(const char *dir)
{
	struct holders holders = { .watch = op_session_lock_watch(dir) };
	struct stat lock;

	if (holders.watch < 0 || !op_session_lock_held(holders.watch) ||
	    fstat(holders.watch, &lock) < 0)
		return holders;

	OP_AUTO(closedir) DIR *proc = opendir("/proc");
	for (const struct dirent *entry; proc && (entry = readdir(proc));)
		consider(&holders, entry->d_name, &lock);
	return holders;
}

bool holders_are_daemons(const char *dir)
{
	pid_t owner = op_session_owner(dir);
	char pid[16];

	if (owner <= 0)
		return false;
	snprintf(pid, sizeof(pid), "%d", owner);

	OP_AUTO(free) char *name = read_proc(pid, "comm", "");
	return !name || op_text_equal(name, DAEMON_NAME "\n");
}

void holders_signal(const struct holders *holders, int signal)
{
	op_vec_for_each(pidfd, &holders->pidfds)
		syscall(SYS_pidfd_send_signal, *pidfd, signal, NULL, 0);
}

static bool are_gone(const struct holders *holders)
{
	op_vec_for_each(pidfd, &holders->pidfds)
		if (poll(&(struct pollfd){ .fd = *pidfd, .events = POLLIN }, 1,
			 0) < 1)
			return false;
	return holders->watch < 0 || !op_session_lock_held(holders->watch);
}

bool holders_wait(const struct holders *holders, uint64_t deadline_ns)
{
	while (!are_gone(holders)) {
		if (op_monotonic_ns() >= deadline_ns)
			return false;
		usleep(POLL_PAUSE_US);
	}
	return true;
}

void holders_release(struct holders *holders)
{
	op_vec_for_each(pidfd, &holders->pidfds)
		close(*pidfd);
	op_vec_release(&holders->pidfds);
	op_close(&holders->watch);
}
