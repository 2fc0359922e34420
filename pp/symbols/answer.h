/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What a worker says about an image: a series of records, each a kind, some
 * numbers and a text. Both ends are one program, so the layout is free to
 * change. A new fact is a new kind, with its writer and its reader here.
 */
#ifndef PP_SYMBOLS_ANSWER_H
#define PP_SYMBOLS_ANSWER_H

#include "pp/symbols/image.h"

/** Warnings that become records of the answer @out. */
struct op_warnings pp_answer_warnings(FILE *out);

/** Write the file, symbols and places of @image, and end the answer. */
void pp_answer_write(FILE *out, const struct pp_image *image);

/**
 * Apply the answer in @image->strings, of @size bytes, to @image. An answer
 * that is cut or unsound is an error, and leaves every place without a name.
 */
OP_MUST_CHECK struct op_error *
pp_answer_read(struct pp_image *image, size_t size,
	       const struct op_warnings *warnings);

#endif
