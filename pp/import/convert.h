/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Writes the classic part of one session in our format. */
#ifndef PP_IMPORT_CONVERT_H
#define PP_IMPORT_CONVERT_H

#include "pp/import/import.h"

/**
 * Make the new session @name in @import->output, whose lock the caller holds,
 * from the session at @path. A failure leaves no such session.
 */
OP_MUST_CHECK struct op_error *pp_import_convert(const struct pp_import *import,
						 const char *path,
						 const char *name);

#endif
