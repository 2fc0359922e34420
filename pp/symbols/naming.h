/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Names the wanted offsets of images, each image in a worker process. */
#ifndef PP_SYMBOLS_NAMING_H
#define PP_SYMBOLS_NAMING_H

#include "pp/symbols/locate.h"

/**
 * Give places and symbols to each of the @count @images that has wanted
 * offsets. An image that cannot be read costs a warning, and its places stay in
 * PP_NO_SYMBOL. Warnings come in the order of @images.
 */
OP_MUST_CHECK struct op_error *
pp_name_images(struct pp_image *const *images, size_t count,
	       const struct pp_search *search,
	       const struct op_warnings *warnings);

#endif
