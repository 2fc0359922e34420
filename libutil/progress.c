/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "libutil/progress.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

#include "libutil/clock.h"
#include "libutil/file.h"
#include "libutil/text.h"

#define DELAY_NS OP_NS_PER_S
#define TICK_NS (200 * OP_NS_PER_MS)
#define ERASE "\r\033[K"
#define COLUMNS_MAX 80
#define STAT_BYTES_MAX 4096

struct outlet {
	int fd;
	bool piped;
};

static struct {
	const char *_Atomic doing;
	_Atomic uint64_t done, total;
} stage;

static struct {
	const char *program;
	pid_t owner; /* 0 before the beginning and after the end */
	pthread_t thread;
	uint64_t began_ns;
	/* It guards the rest, and is held while anything is written. */
	pthread_mutex_t lock;
	pthread_cond_t ending;
	bool ended, drawn;
	bool in_line; /* the program has written a part of one */
	uint64_t wrote_ns;
} line = { .lock = PTHREAD_MUTEX_INITIALIZER,
	   .ending = PTHREAD_COND_INITIALIZER };

void op_progress_stage(const char *doing)
{
	stage.total = 0;
	stage.doing = doing;
}

void op_progress_count(uint64_t done, uint64_t total)
{
	atomic_store_explicit(&stage.done, done, memory_order_relaxed);
	atomic_store_explicit(&stage.total, total, memory_order_relaxed);
}

/* A terminal that takes no progress is no reason to fail. */
static void put(const char *text)
{
	line.ended |= op_write_all(STDERR_FILENO, text, strlen(text)) != 0;
}

/* For a process that has left the terminal's session, as operf's worker has. */
static bool parent_in_background(void)
{
	OP_AUTO(free) char *path = op_format("/proc/%d/stat", getppid());
	OP_AUTO(free) char *text = NULL;
	char group[16], front[16];

	if (path)
		op_error_free(op_file_read(path, STAT_BYTES_MAX, &text, NULL));

	const char *rest = text ? strrchr(text, ')') : NULL;
	return rest &&
	       sscanf(rest, ") %*s %*s %15s %*s %*s %15s", group, front) == 2 &&
	       strcmp(front, "-1") != 0 && strcmp(front, group) != 0;
}

static bool in_background(void)
{
	pid_t front = tcgetpgrp(STDERR_FILENO);

	return front < 0 ? parent_in_background() : front != getpgrp();
}

static void erase(void)
{
	if (line.drawn && !in_background())
		put(ERASE);
	line.drawn = false;
}

/* A line that wrapped could not be erased. */
static size_t columns(void)
{
	struct winsize size;

	if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) < 0 || !size.ws_col)
		return COLUMNS_MAX;
	return OP_MIN(size.ws_col, COLUMNS_MAX);
}

static void draw(uint64_t now_ns)
{
	char text[sizeof(ERASE) + COLUMNS_MAX], share[16] = "";
	uint64_t done = stage.done, total = stage.total;

	if (done < total)
		snprintf(share, sizeof(share), ", %d%%",
			 (int)(100.0 * (double)done / (double)total));
	snprintf(text, strlen(ERASE) + columns(), ERASE "%s: %s%s (%u s)",
		 line.program, stage.doing ?: "working", share,
		 (unsigned int)((now_ns - line.began_ns) / OP_NS_PER_S));
	put(text);
	line.drawn = true;
}

static void *keep_drawing(void *unused)
{
	pthread_mutex_lock(&line.lock);
	for (uint64_t due_ns = line.began_ns + DELAY_NS; !line.ended;) {
		const struct timespec due = { (time_t)(due_ns / OP_NS_PER_S),
					      (long)(due_ns % OP_NS_PER_S) };

		if (pthread_cond_clockwait(&line.ending, &line.lock,
					   CLOCK_MONOTONIC, &due) != ETIMEDOUT)
			continue;

		uint64_t now_ns = op_monotonic_ns();
		if (in_background())
			line.drawn = false;
		else if (!line.ended && !line.in_line &&
			 now_ns - line.wrote_ns >= TICK_NS)
			draw(now_ns);
		due_ns = now_ns + TICK_NS;
	}
	pthread_mutex_unlock(&line.lock);
	return unused;
}

/* A child of fork() has no thread, and its copy of the lock may be held. */
static bool is_active(void)
{
	return line.owner && line.owner == getpid();
}

static ssize_t write_through(void *cookie, const char *bytes, size_t size)
{
	const struct outlet *outlet = cookie;
	bool active = size && is_active();

	if (active) {
		pthread_mutex_lock(&line.lock);
		erase();
	}

	int result = op_write_all(outlet->fd, bytes, size);
	if (active) {
		line.ended |= outlet->piped;
		line.in_line = bytes[size - 1] != '\n';
		line.wrote_ns = op_monotonic_ns();
		pthread_mutex_unlock(&line.lock);
	}
	if (result)
		errno = -result;
	return result ? 0 : (ssize_t)size;
}

static bool replace(FILE **stream, struct outlet *outlet, int buffering)
{
	FILE *ours = fopencookie(
		outlet, "w", (cookie_io_functions_t){ .write = write_through });

	if (!ours)
		return false;
	setvbuf(ours, NULL, buffering, 0);
	fflush(*stream);
	*stream = ours;
	return true;
}

static bool replace_streams(void)
{
	static struct outlet errors = { .fd = STDERR_FILENO };
	static struct outlet output = { .fd = STDOUT_FILENO };
	struct stat status;

	output.piped = fstat(output.fd, &status) == 0 &&
		       (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode));
	if ((output.piped || isatty(output.fd)) &&
	    !replace(&stdout, &output, output.piped ? _IOFBF : _IOLBF))
		return false;
	return replace(&stderr, &errors, _IONBF);
}

void op_progress_begin(const char *program)
{
	const char *type = getenv("TERM");
	sigset_t all, before;

	if (!type || !*type || strcmp(type, "dumb") == 0 ||
	    !isatty(STDERR_FILENO) || !replace_streams() ||
	    atexit(op_progress_end) != 0)
		return;
	line.program = program;
	line.began_ns = op_monotonic_ns();
	/* The program's signals are for its own threads. */
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	if (pthread_create(&line.thread, NULL, keep_drawing, NULL) == 0)
		line.owner = getpid();
	pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void op_progress_end(void)
{
	if (!is_active())
		return;
	pthread_mutex_lock(&line.lock);
	erase();
	line.ended = true;
	pthread_cond_signal(&line.ending);
	pthread_mutex_unlock(&line.lock);
	pthread_join(line.thread, NULL);
	line.owner = 0;
}

int op_stream_fd(FILE *stream)
{
	return stream == stdout ? STDOUT_FILENO : fileno(stream);
}
