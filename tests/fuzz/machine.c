// SPDX-License-Identifier: GPL-2.0-or-later
/* Stands in for the clocks, mappings, other processes and a search of the disk.
 */
#include <errno.h>
#include <glob.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "daemon/images/vdso.h"
#include "libutil/clock.h"
#include "tests/fuzz/fuzz.h"

uint64_t fuzz_now_ns = FUZZ_START_NS;
void *fuzz_rings[FUZZ_CPUS];

/* build.mk renames it, and so libFuzzer keeps the real one. */
int clock_gettime(clockid_t clock_id, struct timespec *tp)
{
	uint64_t ns = fuzz_now_ns;

	if (clock_id == CLOCK_REALTIME)
		ns += FUZZ_EPOCH_MS * OP_NS_PER_MS;
	*tp = (struct timespec){ ns / OP_NS_PER_S, ns % OP_NS_PER_S };
	return 0;
}

/* On the heap, a read of one byte too many shows. */
FUZZ_REPLACE(mmap);
void *fake_mmap(void *address, size_t size, int protection, int flags, int fd,
		off_t offset)
{
	void *bytes = calloc(1, size);

	(void)address, (void)protection;
	if (fd == FUZZ_DEVICE)
		fuzz_rings[offset / getpagesize()] = bytes;
	else
		assert(flags & MAP_PRIVATE &&
		       (fd < 0 || pread(fd, bytes, size, offset) >= 0));
	return bytes;
}

FUZZ_REPLACE(munmap);
int fake_munmap(void *address, size_t size)
{
	(void)size;
	free(address);
	return 0;
}

FUZZ_REPLACE(glob);
int fake_glob(const char *pattern, int flags,
	      int (*on_error)(const char *, int), glob_t *found)
{
	(void)flags, (void)on_error;
	fuzz_read(pattern);
	*found = (glob_t){ 0 };
	return GLOB_NOMATCH;
}

/* The module's stacks are refused in a container. */
FUZZ_REPLACE(stat);
int fake_stat(const char *path, struct stat *ret)
{
	return real_stat(strcmp(path, "/proc/self/ns/pid") ? path : "", ret);
}

FUZZ_REPLACE(kill);
int fake_kill(pid_t pid, int signal)
{
	(void)pid, (void)signal;
	errno = ESRCH;
	return -1;
}

FUZZ_REPLACE(opd_vdso_open);
int fake_opd_vdso_open(bool wide)
{
	(void)wide;
	return -1;
}
