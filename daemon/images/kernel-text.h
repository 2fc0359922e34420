/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds the kernel's own text, and keeps its symbols. */
#ifndef DAEMON_IMAGES_KERNEL_TEXT_H
#define DAEMON_IMAGES_KERNEL_TEXT_H

#include "daemon/privilege/opener.h"
#include "libutil/vec.h"

struct opd_kernel_range {
	uint64_t start, end;
};

struct opd_kernel_text {
	uint64_t start, size; /* the size is 0 if it cannot be found */
	/* Where interrupts and exceptions come in, as ascending offsets. */
	OP_VEC(struct opd_kernel_range) entries;
	bool has_entries; /* they have been looked for */
};

/**
 * Fill in @text, and see that images/@file has its symbols. If /proc/kallsyms
 * hides addresses, ask oprofile.ko's @device, unless that is -1.
 */
OP_MUST_CHECK struct op_error *
opd_kernel_text_read(struct opd_opener *opener, int device, const char *file,
		     struct opd_kernel_text *text);

/** Whether images/@file has an entry for interrupts or exceptions at @offset.
 */
bool opd_kernel_text_is_entry(struct opd_kernel_text *text, struct op_dir *dir,
			      const char *file, uint64_t offset);

#endif
