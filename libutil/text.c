/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "libutil/text.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>

char *op_vformat(const char *format, va_list args)
{
	char *text;

	return vasprintf(&text, format, args) < 0 ? NULL : text;
}

char *op_format(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	char *text = op_vformat(format, args);
	va_end(args);
	return text;
}

const char *op_skip_prefix(const char *text, const char *prefix)
{
	size_t length = strlen(prefix);

	return strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

bool op_has_suffix(const char *text, const char *suffix)
{
	size_t length = strlen(text), tail = strlen(suffix);

	return length >= tail && strcmp(text + length - tail, suffix) == 0;
}

bool op_text_equal(const char *a, const char *b)
{
	return a && b ? strcmp(a, b) == 0 : a == b;
}

const char *op_base_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

bool op_parse_u64(const char *text, int base, uint64_t *ret)
{
	/* strtoull() would also take blanks and a sign. */
	if (!isxdigit((unsigned char)*text))
		return false;

	char *end;
	errno = 0;
	uint64_t value = strtoull(text, &end, base);
	if (errno || *end)
		return false;
	*ret = value;
	return true;
}

static bool take_decimal(const char **text, uint64_t *ret)
{
	char *end;

	if (!isdigit((unsigned char)**text))
		return false;
	errno = 0;
	*ret = strtoull(*text, &end, 10);
	*text = end;
	return !errno;
}

bool op_next_range(const char **list, uint64_t *first, uint64_t *last)
{
	const char *at = *list;

	if (!take_decimal(&at, first))
		return false;
	*last = *first;
	if (*at == '-') {
		at++;
		if (!take_decimal(&at, last) || *last < *first)
			return false;
	}
	*list = at + (*at == ',' && isdigit((unsigned char)at[1]));
	return true;
}

void op_hex(char *out, const void *bytes, size_t size)
{
	static const char digits[] = "0123456789abcdef";
	const uint8_t *in = bytes;

	for (size_t i = 0; i < size; i++) {
		*out++ = digits[in[i] >> 4];
		*out++ = digits[in[i] & 15];
	}
	*out = '\0';
}

/* The length of the control character at @at, in ASCII or UTF-8, or 0. */
static size_t control_length(const unsigned char *at)
{
	if (at[0] < 0x20 || at[0] == 0x7f)
		return 1;
	return at[0] == 0xc2 && at[1] >= 0x80 && at[1] < 0xa0 ? 2 : 0;
}

size_t op_print_text(FILE *out, const char *text)
{
	const unsigned char *at = (const unsigned char *)text;
	size_t written = 0;

	while (*at) {
		size_t plain = 0;

		while (!control_length(at + plain))
			plain++;
		written += fwrite(at, 1, plain, out);
		at += plain;
		for (size_t n = *at ? control_length(at) : 0; n; n--) {
			fprintf(out, "\\x%02x", *at++);
			written += 4;
		}
	}
	return written;
}

char *op_shell_quote(const char *text)
{
	bool plain = *text;

	for (const char *at = text; *at; at++)
		plain &= isalnum((unsigned char)*at) ||
			 strchr("+,-./:=@_", *at);
	if (plain)
		return strdup(text);

	char *word = malloc(4 * strlen(text) + 3), *end = word;
	if (!word)
		return NULL;
	*end++ = '\'';
	for (; *text; text++) {
		if (*text == '\'')
			end = stpcpy(end, "'\\'");
		*end++ = *text;
	}
	memcpy(end, "'", 2);
	return word;
}
