/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Converts what a classic recorder wrote, and leaves it as it is. */
#ifndef PP_IMPORT_IMPORT_H
#define PP_IMPORT_IMPORT_H

#include "libdb/classic/layout.h"

struct pp_import {
	const char *input, *output;
	const struct odb_classic_layout *abi; /* NULL if none was given */
	bool force; /* convert a file even if its layout is this machine's */
	FILE *log; /* where to say what was done, or NULL */
	const struct op_warnings *warnings;
};

/** Rewrite one sample file in this machine's layout. It needs an abi. */
OP_MUST_CHECK struct op_error *pp_import_file(const struct pp_import *import);

/**
 * Write a session, or all those of a session directory or an archive, in our
 * format to the session directory @import->output. None of them may be there.
 */
OP_MUST_CHECK struct op_error *
pp_import_sessions(const struct pp_import *import);

#endif
