/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What --verbose prints: where a profile came from. It is for people alone. */
#ifndef PP_FORMAT_VERBOSE_H
#define PP_FORMAT_VERBOSE_H

#include "pp/model/profile.h"

/** Tell of the finished @profile what @topics, an enum pp_verbose, ask for. */
void pp_verbose_print(FILE *out, const struct pp_profile *profile,
		      unsigned int topics);

#endif
