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
 * NULL. It is sought by build id and then by debug link, and is noted in
 * @reading. If only files that are unreadable or describe other code are found,
 * a warning names the first.
 */
bfd *pp_debug_file_open(struct pp_reading *reading, bfd *object);

/**
 * Let the lines of @reading come from @object, or failing that from @debug,
 * which may be NULL. It is no error if neither has any.
 */
OP_MUST_CHECK struct op_error *pp_debug_use_lines(struct pp_reading *reading,
						  bfd *object, bfd *debug);

bool pp_debug_has_lines(bfd *object);

#endif
