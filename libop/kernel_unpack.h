/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Takes the wrappings off the file of a kernel or a module. */
#ifndef LIBOP_KERNEL_UNPACK_H
#define LIBOP_KERNEL_UNPACK_H

#include "libutil/error.h"

enum op_kernel_form {
	OP_KERNEL_UNKNOWN,
	OP_KERNEL_ELF,
	OP_KERNEL_ARM64, /* an Image: the kernel's memory, with no tables */
	OP_KERNEL_COMPRESSED, /* see libutil/decompress.h */
	OP_KERNEL_BOOTABLE, /* a bzImage or EFI zboot, which unpacks itself */
};

/** What the first bytes of @fd say that it is. */
enum op_kernel_form op_kernel_form_of(int fd);

/**
 * While *@fd is compressed or bootable, close it and put a file in memory with
 * its contents in its place. The error calls the file @path.
 */
OP_MUST_CHECK struct op_error *op_kernel_unpack(int *fd, const char *path);

#endif
