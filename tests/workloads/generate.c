/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * generate STEP...: generates code, runs it and names it, as a runtime does.
 *
 *   dump             from now on, name code in ./jit-PID.dump, not a perf map
 *   late             write the perf map only at exit
 *   name SLOT NAME   say that the code in SLOT is NAME
 *   move FROM TO     say that the code has moved
 *   run SLOT SECONDS spend so much CPU time there
 *   as NAME          from now on, do each run in a new thread of that name
 *   wait FILE        print the pid, and wait until FILE exists
 *   exec             run this program again, with the remaining steps
 */
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "work.h"

/* The same in every run, so that a stale name would fit. */
#define BASE 0x20000000UL
#define SLOT_SIZE 64
#define SLOTS 16

#ifdef __aarch64__
/* 1: subs x0, x0, 1; b.ne 1b; ret */
static const uint32_t loop[] = { 0xf1000400, 0x54ffffe1, 0xd65f03c0 };
#else
/* 1: dec %rdi; jnz 1b; ret */
static const uint8_t loop[] = { 0x48, 0xff, 0xcf, 0x75, 0xfb, 0xc3 };
#endif

struct record {
	uint32_t type, size;
	uint64_t time_ns;
	uint32_t pid, tid;
	uint64_t numbers[5];
};

static char *code;
static int dump = -1;
static uint64_t indexes[SLOTS], loads;
static FILE *late;

static void put(int fd, const void *data, size_t size)
{
	if (write(fd, data, size) != (ssize_t)size)
		err(1, "write");
}

static void make_code(void)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	code = mmap((void *)BASE, 4096, PROT_READ | PROT_WRITE | PROT_EXEC,
		    MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
	if (code == MAP_FAILED)
		err(1, "mmap");
	for (size_t slot = 0; slot < SLOTS; slot++)
		memcpy(code + slot * SLOT_SIZE, loop, sizeof(loop));
	__builtin___clear_cache(code, code + 4096);
}

static void begin_dump(void)
{
	const uint32_t header[10] = { 0x4a695444, 1, 40, 0, 0, getpid() };
	char path[32];

	snprintf(path, sizeof(path), "jit-%d.dump", getpid());
	dump = open(path, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
	put(dump, header, sizeof(header));
	if (mmap(NULL, 4096, PROT_READ | PROT_EXEC, MAP_PRIVATE, dump, 0) ==
	    MAP_FAILED)
		err(1, "%s", path);
}

static void put_record(struct record record, size_t head_size)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	record.time_ns = now.tv_sec * 1000000000ULL + now.tv_nsec;
	record.pid = record.tid = getpid();
	record.size += head_size;
	put(dump, &record, head_size);
}

static int open_map(void)
{
	char path[32];

	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
	return open(path, O_WRONLY | O_CREAT | O_APPEND, 0600);
}

static void name(size_t slot, const char *text)
{
	uint64_t at = BASE + slot * SLOT_SIZE;

	if (dump >= 0) {
		indexes[slot] = ++loads;
		put_record(
			(struct record){
				.size = strlen(text) + 1 + SLOT_SIZE,
				.numbers = { at, at, SLOT_SIZE, loads } },
			sizeof(struct record) - sizeof(uint64_t));
		put(dump, text, strlen(text) + 1);
		put(dump, code + slot * SLOT_SIZE, SLOT_SIZE);
	} else if (late) {
		fprintf(late, "%lx %x %s\n", at, SLOT_SIZE, text);
	} else {
		int map = open_map();

		dprintf(map, "%lx %x %s\n", at, SLOT_SIZE, text);
		close(map);
	}
}

static void move(size_t from, size_t to)
{
	uint64_t at = BASE + to * SLOT_SIZE;

	indexes[to] = indexes[from];
	put_record((struct record){ .type = 1,
				    .numbers = { at, BASE + from * SLOT_SIZE,
						 at, SLOT_SIZE, indexes[to] } },
		   sizeof(struct record));
}

static void run(size_t slot, double seconds)
{
	void (*function)(uint64_t) = (void *)(code + slot * SLOT_SIZE);

	FOR_CPU_SECONDS(seconds)
		function(2000000);
}

static size_t slot_of(const char *word)
{
	return strtoul(word, NULL, 10) % SLOTS;
}

static const char *thread_name;

static void *run_words(void *argument)
{
	char **words = argument;

	prctl(PR_SET_NAME, thread_name);
	run(slot_of(words[1]), strtod(words[2], NULL));
	return NULL;
}

static void run_in_thread(char **words)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, run_words, words))
		errx(1, "cannot start a thread");
	pthread_join(thread, NULL);
}

static void wait_for(const char *path)
{
	dprintf(STDOUT_FILENO, "%d\n", getpid());
	while (access(path, F_OK) < 0)
		usleep(20000);
}

/* Returns how many words the step has, of the @count that are left. */
static int step(char **words, int count)
{
	if (count >= 3 && !strcmp(words[0], "name"))
		name(slot_of(words[1]), words[2]);
	else if (count >= 3 && !strcmp(words[0], "move"))
		move(slot_of(words[1]), slot_of(words[2]));
	else if (count >= 3 && !strcmp(words[0], "run") && thread_name)
		run_in_thread(words);
	else if (count >= 3 && !strcmp(words[0], "run"))
		run(slot_of(words[1]), strtod(words[2], NULL));
	else
		errx(2, "no step '%s'", words[0]);
	return 3;
}

int main(int argc, char **argv)
{
	char *lines = NULL;
	size_t size = 0;

	make_code();
	for (int i = 1; i < argc; i++) {
		if (!strcmp(argv[i], "dump"))
			begin_dump();
		else if (!strcmp(argv[i], "as") && i + 1 < argc)
			thread_name = argv[++i];
		else if (!strcmp(argv[i], "late"))
			late = open_memstream(&lines, &size);
		else if (!strcmp(argv[i], "wait") && i + 1 < argc)
			wait_for(argv[++i]);
		else if (!strcmp(argv[i], "exec"))
			return execv("/proc/self/exe", argv + i);
		else
			i += step(argv + i, argc - i) - 1;
	}
	if (late && fclose(late) == 0)
		put(open_map(), lines, size);
	return 0;
}
