/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds the separate debug file of an image. */
#ifndef PP_SYMBOLS_DEBUG_FILE_H
#define PP_SYMBOLS_DEBUG_FILE_H

#include "pp/symbols/object.h"

/**
 * The debug file of @object, for the caller to close, or NULL. A file that is
 * unreadable, or describes other code, is passed over with a warning.
 */
bfd *pp_debug_file_open(bfd *object, const struct op_warnings *warnings);

#endif
