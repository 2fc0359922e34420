/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Running another program for its exit status and its complaints. */
#ifndef UTILS_OPCONTROL_PROGRAM_H
#define UTILS_OPCONTROL_PROGRAM_H

#include "libutil/error.h"

/**
 * Run @argv, looked for in PATH, and wait for it. If it fails, the cause is the
 * last line of its standard error; the rest of that passes through. The code
 * is not 0 only if it could not be run.
 */
OP_MUST_CHECK struct op_error *program_run(char *const *argv);

/**
 * The path of the program @name that was installed with this opcontrol, or
 * built with it in the relative @build_dir. The caller frees it.
 */
char *program_find(const char *name, const char *build_dir);

#endif
