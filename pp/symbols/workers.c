/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/symbols/workers.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "libutil/progress.h"
#include "libutil/vec.h"

#define WORKERS_MAX 16
/* A fork costs by what all jobs have in memory, so their number is bounded. */
#define BATCHES 64
#define READ_SIZE 65536
#define CPU_SECONDS 120

struct worker {
	pid_t pid;
	size_t job;
	OP_VEC(char) answer;
};

/* The first @running of each array are in use. */
struct pool {
	const struct pp_jobs *jobs;
	struct worker workers[WORKERS_MAX];
	struct pollfd pipes[WORKERS_MAX];
	size_t running;
	/* Then a worker also has each BATCHES-th job after its own. */
	bool batched;
	bool *answered; /* by job */
	size_t answers;
};

/* One more than the CPUs, since a worker also waits for the disk. */
static size_t worker_limit(void)
{
	cpu_set_t cpus;

	if (sched_getaffinity(0, sizeof(cpus), &cpus) < 0)
		return WORKERS_MAX;
	return OP_MIN(CPU_COUNT(&cpus) + 1, WORKERS_MAX);
}

static void lower_limit(int resource, rlim_t to)
{
	struct rlimit limit;

	if (getrlimit(resource, &limit) == 0 && to < limit.rlim_cur) {
		limit.rlim_cur = to;
		setrlimit(resource, &limit);
	}
}

/* What the worker has inherited counts towards RLIMIT_DATA. */
static size_t data_pages(void)
{
	OP_AUTO(fclose) FILE *file = fopen("/proc/self/statm", "re");
	char pages[32];

	if (!file || fscanf(file, "%*s %*s %*s %*s %*s %31s", pages) != 1)
		return 0;
	return strtoul(pages, NULL, 10);
}

/* Files that are mapped to be read do not count, however large they are. */
static void set_limits(const struct pp_jobs *jobs)
{
	size_t page = sysconf(_SC_PAGESIZE);
	size_t bytes = jobs->memory_bytes ?: sysconf(_SC_PHYS_PAGES) / 2 * page;

	signal(SIGXCPU, SIG_DFL);
	lower_limit(RLIMIT_CORE, 0);
	lower_limit(RLIMIT_CPU, jobs->cpu_seconds ?: CPU_SECONDS);
	lower_limit(RLIMIT_DATA, data_pages() * page + bytes);
}

/* One answer of a batch, after its size. */
static bool send_sized(const struct pp_jobs *jobs, size_t job, FILE *out)
{
	OP_AUTO(free) char *answer = NULL;
	size_t size = 0;
	OP_AUTO(fclose) FILE *memory = open_memstream(&answer, &size);
	if (!memory)
		return false;

	jobs->work(jobs->context, job, memory);
	return !ferror(memory) && fflush(memory) == 0 &&
	       fwrite(&size, sizeof(size), 1, out) == 1 &&
	       fwrite(answer, 1, size, out) == size && fflush(out) == 0;
}

static _Noreturn void work(const struct pool *pool, size_t job, int fd)
{
	const struct pp_jobs *jobs = pool->jobs;

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	set_limits(jobs);

	FILE *out = fdopen(fd, "w");
	if (out) {
		if (pool->batched)
			while (job < jobs->count && send_sized(jobs, job, out))
				job += BATCHES;
		else
			jobs->work(jobs->context, job, out);
		fclose(out);
	}
	_exit(0); /* not exit(): the parent's buffered output is here too */
}

static struct op_error *start(struct pool *pool, size_t job)
{
	int ends[2];
	if (pipe2(ends, O_CLOEXEC) < 0)
		return op_error_new(errno, "raise ulimit -n",
				    "cannot make a pipe");

	OP_AUTO(close) int reading = ends[0];
	OP_AUTO(close) int writing = ends[1];
	pid_t pid = fork();
	if (pid < 0)
		return op_error_new(errno, "raise ulimit -u, or free memory",
				    "cannot start a process to read an image");
	if (pid == 0)
		work(pool, job, writing);

	pool->workers[pool->running] =
		(struct worker){ .pid = pid, .job = job };
	pool->pipes[pool->running++] =
		(struct pollfd){ .fd = op_move_fd(&reading), .events = POLLIN };
	return NULL;
}

/* Wait for worker @i and drop it. Returns the signal that killed it, or 0. */
static int reap(struct pool *pool, size_t i)
{
	int status = 0;

	close(pool->pipes[i].fd);
	TEMP_FAILURE_RETRY(waitpid(pool->workers[i].pid, &status, 0));
	pool->running--;
	pool->workers[i] = pool->workers[pool->running];
	pool->pipes[i] = pool->pipes[pool->running];
	return WIFSIGNALED(status) ? WTERMSIG(status) : 0;
}

static void deliver(struct pool *pool, size_t job, char *answer, size_t size,
		    int fatal_signal)
{
	pool->answered[job] = true;
	op_progress_count(++pool->answers, pool->jobs->count);
	pool->jobs->done(pool->jobs->context, job, answer, size, fatal_signal);
}

/* Only the answers that are whole. */
static void deliver_batch(struct pool *pool, const struct worker *worker)
{
	const char *at = worker->answer.at;
	size_t left = worker->answer.count, size;

	for (size_t job = worker->job;
	     job < pool->jobs->count && left >= sizeof(size); job += BATCHES) {
		memcpy(&size, at, sizeof(size));
		at += sizeof(size);
		left -= sizeof(size);

		char *answer = size <= left ? malloc(size + 1) : NULL;
		if (!answer)
			return;
		deliver(pool, job, memcpy(answer, at, size), size, 0);
		at += size;
		left -= size;
	}
}

static struct op_error *receive(struct pool *pool, size_t i)
{
	struct worker *worker = &pool->workers[i];
	if (!op_vec_reserve(&worker->answer, worker->answer.count + READ_SIZE))
		return op_error_nomem();

	ssize_t got = TEMP_FAILURE_RETRY(
		read(pool->pipes[i].fd,
		     worker->answer.at + worker->answer.count, READ_SIZE));
	if (got > 0) {
		worker->answer.count += got;
		return NULL;
	}

	struct worker ended = *worker;
	int fatal_signal = reap(pool, i);
	if (pool->batched) {
		deliver_batch(pool, &ended);
		op_vec_release(&ended.answer);
	} else {
		deliver(pool, ended.job, ended.answer.at, ended.answer.count,
			fatal_signal);
	}
	return NULL;
}

/* Start a worker for each job that has no answer, or for each batch. */
static struct op_error *run(struct pool *pool, bool batched)
{
	size_t limit = worker_limit(), next = 0;
	size_t count = batched ? BATCHES : pool->jobs->count;

	pool->batched = batched;
	for (;;) {
		for (; next < count && pool->running < limit; next++)
			if (!pool->answered[next])
				OP_TRY(start(pool, next));
		if (!pool->running)
			return NULL;
		if (TEMP_FAILURE_RETRY(poll(pool->pipes, pool->running, -1)) <
		    0)
			return op_error_new(errno, NULL,
					    "cannot wait for the images");
		/* Backwards, since the last worker takes an ended one's slot.
		 */
		for (size_t i = pool->running; i--;)
			if (pool->pipes[i].revents)
				OP_TRY(receive(pool, i));
	}
}

struct op_error *pp_jobs_run(const struct pp_jobs *jobs)
{
	OP_AUTO(free) bool *answered = calloc(jobs->count + 1, sizeof(bool));
	if (!answered)
		return op_error_nomem();

	struct pool pool = { .jobs = jobs, .answered = answered };
	struct op_error *err = jobs->count > BATCHES ? run(&pool, true) : NULL;

	err = err ?: run(&pool, false);
	while (pool.running) {
		size_t last = pool.running - 1;

		kill(pool.workers[last].pid, SIGKILL);
		op_vec_release(&pool.workers[last].answer);
		reap(&pool, last);
	}
	return err;
}
