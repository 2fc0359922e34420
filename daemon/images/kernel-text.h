/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds the kernel's own text, and keeps its symbols. */
#ifndef DAEMON_IMAGES_KERNEL_TEXT_H
#define DAEMON_IMAGES_KERNEL_TEXT_H

#include "daemon/privilege/opener.h"

struct opd_kernel_text {
	uint64_t start, size; /* the size is 0 if it cannot be found */
};

/**
 * Fill in @text, and see that images/@file has its symbols. If /proc/kallsyms
 * hides addresses, ask oprofile.ko's @device, unless that is -1.
 */
OP_MUST_CHECK struct op_error *
opd_kernel_text_read(struct opd_opener *opener, int device, const char *file,
		     struct opd_kernel_text *text);

#endif
