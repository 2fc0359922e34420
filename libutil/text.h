/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Strings: making them, reading numbers from them, showing them safely. */
#ifndef LIBUTIL_TEXT_H
#define LIBUTIL_TEXT_H

#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>

#include "libutil/macros.h"

/** A formatted string that the caller frees, or NULL without memory. */
char *op_format(const char *format, ...) OP_PRINTF(1);
char *op_vformat(const char *format, va_list args)
	__attribute__((format(printf, 1, 0)));

/** What follows @prefix in @text, or NULL if @text begins otherwise. */
const char *op_skip_prefix(const char *text, const char *prefix);
bool op_has_suffix(const char *text, const char *suffix);

/** Like strcmp() == 0, where NULL equals only NULL. */
bool op_text_equal(const char *a, const char *b);

/** What follows the last slash of @path. */
const char *op_base_name(const char *path);

/** Read all of @text as an unsigned number in @base (0: as C writes it). */
bool op_parse_u64(const char *text, int base, uint64_t *ret);

/**
 * Take the next range from a list such as "0-7,12", and move *@list past it.
 * False, with *@list unmoved, where no range follows: it is at the end only if
 * the whole list was good.
 */
bool op_next_range(const char **list, uint64_t *first, uint64_t *last);

/** Write @size bytes to @out as 2 * @size hexadecimal digits and a NUL. */
void op_hex(char *out, const void *bytes, size_t size);

/**
 * Write @text with its control characters as \xNN, so that it can neither
 * break a line nor drive a terminal. Returns the bytes written.
 */
size_t op_print_text(FILE *out, const char *text);

/** @text as one word of a shell command, for the caller to free; or NULL. */
char *op_shell_quote(const char *text);

#endif
