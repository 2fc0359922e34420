/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The part of a profile that gprof can show: one image and one event. */
#ifndef PP_MODEL_GPROF_H
#define PP_MODEL_GPROF_H

#include "pp/format/gmon.h"
#include "pp/model/profile.h"

/**
 * Fill the empty @gmon from the finished, unnamed @profile, without the symbols
 * that have less than @threshold percent of the image's samples. If the profile
 * has several images, only the applications' own code is considered.
 */
OP_MUST_CHECK struct op_error *
pp_gprof_build(struct pp_profile *profile, const struct pp_search *search,
	       double threshold, const struct op_warnings *warnings,
	       struct pp_gmon *gmon);

#endif
