/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The call stack of one sample, from the kernel out to the start of a thread.
 */
#ifndef DAEMON_STACK_H
#define DAEMON_STACK_H

#include "daemon/images/images.h"

#define OPD_MAX_FRAMES 1024

struct opd_frame {
	struct opd_image *image; /* borrowed */
	uint64_t offset; /* as enum odb_image_kind says */
	/* ODB_FRAME_INSTRUCTION where the code was interrupted, else RETURN. */
	enum odb_frame_kind kind;
	uint64_t date_ms, slice; /* see struct opd_sample */
};

/** Whether a stack stops short, and why: see enum odb_cut. */
enum opd_cut {
	OPD_WHOLE,
	OPD_CUT_DEPTH = ODB_CUT_DEPTH,
	OPD_CUT_BYTES = ODB_CUT_BYTES,
	OPD_CUT_MAP = ODB_CUT_MAP,
	OPD_CUT_RULES = ODB_CUT_RULES,
	OPD_CUT_LIMIT = ODB_CUT_LIMIT,
	OPD_CUT_KERNEL = ODB_CUT_KERNEL,
	OPD_CUTS
};

struct opd_stack {
	/* Innermost first: the first is the sample's own image and offset. */
	struct opd_frame frames[OPD_MAX_FRAMES];
	size_t count;
	enum opd_cut cut;
};

#endif
