/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The samples that lack a function's name, and what would give them one. */
#ifndef PP_MODEL_UNNAMED_H
#define PP_MODEL_UNNAMED_H

#include "pp/model/profile.h"
#include "pp/symbols/locate.h"

/**
 * If they are more than 1% of the named @profile, warn once of their share and
 * once for each of the images most at fault. Classic images are left out.
 */
void pp_profile_warn_of_unnamed(const struct pp_profile *profile,
				const struct pp_search *search,
				const struct op_warnings *warnings);

#endif
