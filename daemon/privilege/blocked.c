/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "daemon/privilege/blocked.h"

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/uio.h>

#include "libutil/macros.h"

/* The line ends in the stack pointer and the pc, or is "running". 0 if so. */
static uint64_t find_stack_pointer(pid_t tid)
{
	char text[256];

	snprintf(text, sizeof(text), "/proc/%d/syscall", tid);
	OP_AUTO(close) int fd = open(text, O_RDONLY | O_CLOEXEC);
	ssize_t size = fd < 0 ? 0 : read(fd, text, sizeof(text));
	const char *pc = size > 0 ? memrchr(text, ' ', size) : NULL;
	const char *sp = pc ? memrchr(text, ' ', pc - text) : NULL;

	return sp ? strtoull(sp, NULL, 16) : 0;
}

int opd_copy_blocked_stack(pid_t tid)
{
	struct {
		uint64_t sp;
		char bytes[UINT16_MAX + 1];
	} copy;

	copy.sp = find_stack_pointer(tid);
	if (!copy.sp)
		return -EAGAIN;

	const struct iovec here = { copy.bytes, sizeof(copy.bytes) };
	const struct iovec there = { (void *)copy.sp, sizeof(copy.bytes) };
	ssize_t size = process_vm_readv(tid, &here, 1, &there, 1, 0);
	if (size < 0)
		return -errno;

	OP_AUTO(close) int fd = memfd_create("stack", MFD_CLOEXEC);
	if (fd < 0 || write(fd, &copy, sizeof(copy.sp) + size) < 0)
		return -errno;
	return op_move_fd(&fd);
}
