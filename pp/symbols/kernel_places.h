/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Lists the files whose names and places suit a recorded kernel or module.
 * This runs before the workers, so that each tree is walked once for all.
 */
#ifndef PP_SYMBOLS_KERNEL_PLACES_H
#define PP_SYMBOLS_KERNEL_PLACES_H

#include "pp/symbols/locate.h"

/**
 * Fill in the given files of the kernels and modules among @images, and with
 * @everywhere the usual ones too. A list is made only once.
 */
OP_MUST_CHECK struct op_error *
pp_kernel_places_list(struct pp_image *const *images, size_t count,
		      const struct pp_search *search, bool everywhere);

/**
 * For a classic module, which has no build id to go by: add to @ret the real
 * path of one given file of each build. False without memory.
 */
OP_MUST_CHECK bool pp_kernel_places_builds(const struct pp_image *image,
					   struct op_strings *ret);

/** Whether @file is the base name of a file of the kernel's @module. */
bool pp_is_module_file(const char *file, const char *module);

#endif
