/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The line that every tool prints for --version. */
#ifndef LIBOP_VERSION_H
#define LIBOP_VERSION_H

#include <stdio.h>

/** Scripts match the classic wording. */
static inline void op_print_version(FILE *out, const char *tool)
{
	fprintf(out,
		"%s: oprofile " PACKAGE_VERSION " compiled on " __DATE__
		" " __TIME__ "\n",
		tool);
}

#endif
