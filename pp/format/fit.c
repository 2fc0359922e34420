/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/format/fit.h"

#include <limits.h>
#include <stdbool.h>
#include <string.h>
#include <wchar.h>

#include "pp/format/utf8.h"

#define ESCAPE_WIDTH 4
#define ELLIPSIS "..."

/* These would reorder the line. */
static bool sets_direction(wchar_t c)
{
	return (c >= 0x202a && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
}

/* The size of the character at @text, and its *@width; 0 if unprintable. */
static size_t measure(const char *text, size_t *width)
{
	mbstate_t state = { 0 };
	wchar_t c;
	size_t size = mbrtowc(&c, text, strnlen(text, MB_LEN_MAX), &state);
	bool printable = size <= MB_LEN_MAX && wcwidth(c) >= 0 &&
			 !sets_direction(c);

	*width = printable ? wcwidth(c) : ESCAPE_WIDTH;
	return printable ? size : 0;
}

static bool ends_line(const char *text)
{
	return !*text || *text == '\n';
}

size_t pp_fit_start(FILE *out, const char **text, size_t columns)
{
	size_t used = 0;

	while (!ends_line(*text)) {
		size_t width, size = measure(*text, &width);

		if (used + width > columns)
			break;
		if (out && size)
			fwrite(*text, 1, size, out);
		else if (out)
			fprintf(out, PP_BYTE_ESCAPE, (unsigned char)**text);
		used += width;
		*text += size ?: 1;
	}
	return used;
}

size_t pp_fit_line(FILE *out, const char *text, size_t columns)
{
	const char *rest = text;

	pp_fit_start(NULL, &rest, columns);
	if (ends_line(rest) || columns < strlen(ELLIPSIS))
		return pp_fit_start(out, &text, columns);

	size_t used = pp_fit_start(out, &text, columns - strlen(ELLIPSIS));
	fputs(ELLIPSIS, out);
	return used + strlen(ELLIPSIS);
}
