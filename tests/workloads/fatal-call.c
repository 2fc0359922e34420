// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * For LD_PRELOAD: sends oprofiled SIGKILL as its worker is about to write, to
 * sync or to ask the broker, which does all else that changes a file. A write
 * may be left half done. Other programs are left alone.
 *
 * FATAL_PHASE	start: until sampling has begun
 *		flush: from a request to dump until it has been answered
 *		merge: in a thread that merges segments or deletes the old ones
 *		publish: while the outcome of that is committed
 * FATAL_CALL	how many such calls pass first
 * FATAL_VICTIM	broker, worker or both
 * FATAL_NOTE	a file that gets the phase and the name of the call; no call
 *		counts while it is missing
 */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

/* Of the worker's first thread. */
static const char *phase = "start";
static bool started;

static const char *present_phase(void)
{
	char name[16] = "";
	int parent_death_signal = 0;

	if (strcmp(program_invocation_short_name, "oprofiled") != 0)
		return NULL;
	prctl(PR_GET_NAME, name);
	if (strcmp(name, "upkeep") == 0)
		return "merge";
	/* Neither the broker has one, nor any later thread. */
	prctl(PR_GET_PDEATHSIG, &parent_death_signal);
	return parent_death_signal ? phase : NULL;
}

static bool is_set_to(const char *variable, const char *value)
{
	const char *actual = getenv(variable);

	return actual && value && strcmp(actual, value) == 0;
}

static bool is_fatal(void)
{
	static atomic_long calls;

	return is_set_to("FATAL_PHASE", present_phase()) &&
	       access(getenv("FATAL_NOTE") ?: "", W_OK) == 0 &&
	       calls++ == strtol(getenv("FATAL_CALL") ?: "0", NULL, 10);
}

static void die(const char *call)
{
	dprintf(open(getenv("FATAL_NOTE") ?: "", O_WRONLY), "%s %s\n",
		present_phase(), call);
	/* A worker that has given up root cannot kill its broker. */
	if (is_set_to("FATAL_VICTIM", "worker") ||
	    kill(getppid(), SIGKILL) < 0 || is_set_to("FATAL_VICTIM", "both"))
		kill(getpid(), SIGKILL);
	for (;;)
		pause();
}

ssize_t write(int fd, const void *buf, size_t n)
{
	if (is_fatal()) {
		REAL(write)(fd, buf, getpid() % 2 ? n / 2 : 0);
		die("write");
	}
	return REAL(write)(fd, buf, n);
}

int fdatasync(int fildes)
{
	if (is_fatal())
		die("fdatasync");
	return REAL(fdatasync)(fildes);
}

int fsync(int fd)
{
	if (is_fatal())
		die("fsync");
	return REAL(fsync)(fd);
}

ssize_t send(int fd, const void *buf, size_t n, int flags)
{
	if (is_fatal())
		die("request");
	return REAL(send)(fd, buf, n, flags);
}

ssize_t recv(int fd, void *buf, size_t n, int flags)
{
	ssize_t size = REAL(recv)(fd, buf, n, flags);

	if (size == 4 && memcmp(buf, "dump", 4) == 0)
		phase = "flush";
	started |= size == 5 && memcmp(buf, "start", 5) == 0;
	return size;
}

int pthread_tryjoin_np(pthread_t th, void **thread_return)
{
	int code = REAL(pthread_tryjoin_np)(th, thread_return);

	if (!code && started)
		phase = "publish";
	return code;
}

/* The recorder waits again. */
int poll(struct pollfd *fds, nfds_t nfds, int timeout)
{
	if (started && nfds > 1 && gettid() == getpid())
		phase = NULL;
	return REAL(poll)(fds, nfds, timeout);
}
