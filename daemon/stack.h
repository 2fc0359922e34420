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

/** Why a stack stops short. */
enum opd_cut {
	OPD_WHOLE,
	OPD_CUT_DEPTH, /* it has as many frames as were asked for */
	OPD_CUT_BYTES, /* it goes on in memory that was not copied */
	OPD_CUT_MAP, /* a return address is in no known code */
	OPD_CUT_RULES, /* nothing sound says where a frame's caller is */
	OPD_CUT_LIMIT, /* there is no room for more distinct stacks */
	OPD_CUTS
};

struct opd_stack {
	/* Innermost first: the first is the sample's own image and offset. */
	struct opd_frame frames[OPD_MAX_FRAMES];
	size_t count;
	enum opd_cut cut;
};

#endif
