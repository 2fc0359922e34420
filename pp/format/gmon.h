/* SPDX-License-Identifier: GPL-2.0-or-later */
/* gmon.out, the profile of one image as gprof reads it. */
#ifndef PP_FORMAT_GMON_H
#define PP_FORMAT_GMON_H

#include "libutil/error.h"
#include "libutil/tally.h"
#include "libutil/vec.h"

struct pp_gmon_arc {
	uint64_t caller, callee, count;
};

/** Addresses are those of link time. */
struct pp_gmon {
	/* gprof takes these two from the image: */
	size_t address_size;
	bool big_endian;
	struct op_tally samples; /* by address */
	OP_VEC(struct pp_gmon_arc) arcs; /* in any order; equal ones add up */
};

/**
 * Write @gmon, which has samples, to the file @path. A count that gprof cannot
 * hold is an error, and leaves the file as it was.
 */
OP_MUST_CHECK struct op_error *pp_gmon_write(struct pp_gmon *gmon,
					     const char *path);

void pp_gmon_release(struct pp_gmon *gmon);
OP_DEFINE_AUTO_VALUE(struct pp_gmon, pp_gmon_release)

#endif
