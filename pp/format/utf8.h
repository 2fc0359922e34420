/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Paths and symbols are bytes; JSON, CSV and XML need Unicode. */
#ifndef PP_FORMAT_UTF8_H
#define PP_FORMAT_UTF8_H

#include <stddef.h>

/** What a format writes in place of a byte that it cannot hold. */
#define PP_BYTE_ESCAPE "\\x%02x"

/**
 * The size of the character that @text begins with; 0 at the end, and where
 * there is no valid UTF-8.
 */
size_t pp_utf8_size(const char *text);

/** The same, but also 0 for a control character, U+FFFE and U+FFFF. */
size_t pp_utf8_printable_size(const char *text);

/**
 * A copy of @text with PP_BYTE_ESCAPE wherever @size_of, one of those two, says
 * 0. The caller frees it; NULL without memory.
 */
char *pp_utf8_escape(const char *text, size_t (*size_of)(const char *text));

#endif
