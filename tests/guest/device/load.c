// SPDX-License-Identifier: GPL-2.0-or-later
#include "load.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "reader.h"

/* void loop(unsigned long turns) */
#if defined(__x86_64__)
/* 1: dec %rdi; jnz 1b; ret */
static const uint8_t code[] = { 0x48, 0xff, 0xcf, 0x75, 0xfb, 0xc3 };
#else
/* 1: subs x0, x0, #1; b.ne 1b; ret */
static const uint32_t code[] = { 0xf1000400, 0x54ffffe1, 0xd65f03c0 };
#endif

#define TURNS 100000

uint64_t clock_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * 1000 * MS + now.tv_nsec;
}

int loop_write(int fd, off_t offset)
{
	assert_int_equal(pwrite(fd, code, sizeof(code), offset), sizeof(code));
	return fd;
}

int loop_create(const char *path, off_t offset)
{
	return loop_write(open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0755),
			  offset);
}

void *loop_map(int fd, off_t offset, void *page)
{
	off_t in_page = offset % getpagesize();
	char *map = mmap(page, getpagesize(), PROT_READ | PROT_EXEC,
			 MAP_PRIVATE | MAP_POPULATE | (page ? MAP_FIXED : 0),
			 fd, offset - in_page);

	assert_ptr_not_equal(map, MAP_FAILED);
	return map + in_page;
}

void loop_unmap(void *loop)
{
	munmap((char *)loop - (uintptr_t)loop % getpagesize(), getpagesize());
}

/* The loop has no type signature in front of it for UBSan to check. */
__attribute__((no_sanitize("undefined"))) void loop_run(void *loop,
							uint64_t cpu_ns)
{
	uint64_t end_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID) + cpu_ns;

	do
		((void (*)(unsigned long))loop)(TURNS);
	while (clock_ns(CLOCK_THREAD_CPUTIME_ID) < end_ns);
}

void loop_run_file(int fd, off_t offset, uint64_t cpu_ns)
{
	void *loop = loop_map(fd, offset, NULL);

	loop_run(loop, cpu_ns);
	loop_unmap(loop);
}

void *loop_map_anonymous(int sharing)
{
	char *map = mmap(NULL, getpagesize(),
			 PROT_READ | PROT_WRITE | PROT_EXEC,
			 sharing | MAP_ANONYMOUS, -1, 0);

	assert_ptr_not_equal(map, MAP_FAILED);
	memcpy(map, code, sizeof(code));
	__builtin___clear_cache(map, map + sizeof(code));
	return map;
}

void burn(uint64_t cpu_ns)
{
	void *loop = loop_map_anonymous(MAP_PRIVATE);

	loop_run(loop, cpu_ns);
	loop_unmap(loop);
}

void shell(const char *command)
{
	pid_t child = fork();

	if (!child) {
		execl("/bin/sh", "sh", "-ec", command, NULL);
		_exit(127);
	}
	reap(child);
}

void reap(pid_t child)
{
	int status;

	assert_int_equal(waitpid(child, &status, 0), child);
	assert_int_equal(status, 0);
}
