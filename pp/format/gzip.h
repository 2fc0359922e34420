/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Writes a gzip stream a piece at a time. The caller looks for write errors. */
#ifndef PP_FORMAT_GZIP_H
#define PP_FORMAT_GZIP_H

#include <stdio.h>

struct pp_gzip;

/** NULL without memory. */
struct pp_gzip *pp_gzip_new(FILE *out);
void pp_gzip_write(struct pp_gzip *gzip, const void *bytes, size_t size);

/** End the stream. Without this, no reader takes it for whole. */
void pp_gzip_finish(struct pp_gzip *gzip);

/** NULL is allowed. */
void pp_gzip_free(struct pp_gzip *gzip);

#endif
