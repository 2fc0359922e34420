/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Text that must fit in so many columns of a terminal. */
#ifndef PP_FORMAT_FIT_H
#define PP_FORMAT_FIT_H

#include <stdio.h>

/**
 * Write what fits in @columns of the line at *@text, and move *@text past that.
 * What the locale cannot print becomes \xNN. Returns the columns used. With no
 * @out, nothing is written.
 */
size_t pp_fit_start(FILE *out, const char **text, size_t columns);

/** The same, but a line that is too long ends in "...". */
size_t pp_fit_line(FILE *out, const char *text, size_t columns);

#endif
