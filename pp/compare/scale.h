/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Puts two profiles on one scale, for the formats that hold stacks. */
#ifndef PP_COMPARE_SCALE_H
#define PP_COMPARE_SCALE_H

#include "pp/compare/comparison.h"

/**
 * @sides are named, and hold the sessions of @comparison, which must outlive
 * them. Give both a column for each meter, and make the counts of their stacks
 * nanoseconds or events, for one session or one unit of work. If that would
 * round too much away they are for 1000 units, or a power of it, with a
 * warning.
 */
OP_MUST_CHECK struct op_error *
pp_sides_scale(const struct pp_comparison *comparison,
	       struct pp_profile *const sides[PP_SIDES],
	       const struct op_warnings *warnings);

/**
 * Likewise, give each function of @sides the name that it has in every build,
 * and with @images, each image that of its latest build.
 */
OP_MUST_CHECK struct op_error *
pp_sides_rename(struct pp_comparison *comparison,
		struct pp_profile *const sides[PP_SIDES], bool images);

#endif
