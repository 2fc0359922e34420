/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Fetches files by build id from the servers in DEBUGINFOD_URLS, if any. */
#ifndef PP_SYMBOLS_DEBUGINFOD_H
#define PP_SYMBOLS_DEBUGINFOD_H

#include "libop/identity.h"

/**
 * Call before starting workers. From then on, the first failure of the servers
 * in any process is the only warning, and they are not asked again.
 */
void pp_debuginfod_prepare(void);

/*
 * These return the file's path in the user's cache, to be freed; or NULL. They
 * use only the build id of @id, so the caller checks what the server has sent.
 */
char *pp_debuginfod_debug_file(const struct op_identity *id,
			       const struct op_warnings *warnings);
char *pp_debuginfod_executable(const struct op_identity *id,
			       const struct op_warnings *warnings);
char *pp_debuginfod_source(const struct op_identity *id, const char *name,
			   const struct op_warnings *warnings);

#endif
