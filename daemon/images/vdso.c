/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "daemon/images/vdso.h"

#include <elf.h>
#include <errno.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#ifdef __x86_64__
#include <asm/prctl.h>
#endif

#include "libutil/file.h"

/* The section headers are the last thing in it. */
#define END_OF(header) \
	((header)->e_shoff + (size_t)(header)->e_shnum * (header)->e_shentsize)

static bool write_own(int fd)
{
	// NOLINTNEXTLINE(performance-no-int-to-ptr)
	const Elf64_Ehdr *header = (void *)getauxval(AT_SYSINFO_EHDR);

	return header && op_write_all(fd, header, END_OF(header)) == 0;
}

#if defined(__x86_64__) && defined(ARCH_MAP_VDSO_32)

/* The next mapping of the vDSO or of its data. */
static bool next_special(FILE *maps, void **start, void **end, bool *is_code)
{
	OP_AUTO(free) char *line = NULL;
	size_t room = 0;

	while (getline(&line, &room, maps) > 0) {
		*is_code = strstr(line, " [vdso]\n");
		if ((*is_code || strstr(line, " [vvar")) &&
		    !strchr(line, '/') &&
		    sscanf(line, "%p-%p", start, end) == 2)
			return true;
	}
	return false;
}

/* In a child: the kernel gives a process another vDSO once it has none. */
static bool swap_and_write(int fd)
{
	OP_AUTO(fclose) FILE *before = fopen("/proc/self/maps", "re");
	OP_AUTO(fclose) FILE *after = fopen("/proc/self/maps", "re");
	void *start, *end;
	bool is_code;

	/* An x32 process has a third one, which would pass for this. */
	if (!before || !after || syscall(__X32_SYSCALL_BIT | SYS_getpid) >= 0)
		return false;
	while (next_special(before, &start, &end, &is_code))
		munmap(start, (char *)end - (char *)start);
	if (syscall(SYS_arch_prctl, ARCH_MAP_VDSO_32, 0) < 0)
		return false;
	while (next_special(after, &start, &end, &is_code))
		if (is_code)
			return op_write_all(fd, start,
					    END_OF((Elf32_Ehdr *)start)) == 0;
	return false;
}

static bool write_narrow(int fd)
{
	pid_t child = fork();
	int status;

	if (child == 0)
		_exit(swap_and_write(fd) ? EXIT_SUCCESS : EXIT_FAILURE);
	return child > 0 &&
	       TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) > 0 &&
	       status == 0;
}

#else

static bool write_narrow(int fd)
{
	(void)fd;
	return false;
}

#endif

int opd_vdso_open(bool wide)
{
	OP_AUTO(close) int fd = memfd_create("vdso", MFD_CLOEXEC);

	if (fd < 0 || !(wide ? write_own(fd) : write_narrow(fd)))
		return -1;
	return op_move_fd(&fd);
}
