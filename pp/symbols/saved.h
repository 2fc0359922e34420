/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The names of an image, to a saved profile and back. */
#ifndef PP_SYMBOLS_SAVED_H
#define PP_SYMBOLS_SAVED_H

#include "libdb/names.h"
#include "pp/symbols/locate.h"

/**
 * Fill the empty @names from the named @image, into which they point. A
 * kernel's addresses become offsets. False without memory.
 */
OP_MUST_CHECK bool pp_saved_names_of(const struct pp_image *image,
				     struct odb_names *names);

/**
 * Name the places of @image from its saved names, with no more detail than
 * @search asks for. That may be NULL.
 */
OP_MUST_CHECK struct op_error *pp_saved_name(struct pp_image *image,
					     const struct pp_search *search);

#endif
