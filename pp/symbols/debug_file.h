/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds the separate debug file of an image. */
#ifndef PP_SYMBOLS_DEBUG_FILE_H
#define PP_SYMBOLS_DEBUG_FILE_H

#include "pp/symbols/object.h"
#include "pp/symbols/sources.h"

#define PP_DEBUG_DIR "/usr/lib/debug"

/** Where below @prefix the debug file of a build id is, to be freed; or NULL.
 */
char *pp_debug_path(const char *prefix, const uint8_t *build_id, size_t size);

/**
 * The debug file of @object, the file of @reading, for the caller to close; or
 * NULL. It is sought by build id, by debug link and from debuginfod, and is
 * noted in @reading. A warning names the first file that was passed over, as
 * unreadable or as describing other code.
 */
bfd *pp_debug_file_open(struct pp_reading *reading, bfd *object);

/** pp_locate(), and failing that, a file of the same identity from debuginfod.
 */
OP_MUST_CHECK struct op_error *
pp_locate_or_fetch(const struct pp_image *image, const struct pp_search *search,
		   const struct op_warnings *warnings, int *fd, char **path);

/**
 * Offer the symbols that @object has in a .gnu_debugdata section, if any. They
 * leave out those of its .dynsym.
 */
void pp_debug_offer_mini(struct pp_reading *reading, bfd *object);

/**
 * Let the lines of @reading come from @object, or failing that from @debug,
 * which may be NULL. It is no error if neither has any.
 */
OP_MUST_CHECK struct op_error *pp_debug_use_lines(struct pp_reading *reading,
						  bfd *object, bfd *debug);

bool pp_debug_has_lines(bfd *object);

#endif
