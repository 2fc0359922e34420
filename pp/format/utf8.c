/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/format/utf8.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static size_t size_by_lead(unsigned char lead)
{
	if (lead < 0x80)
		return lead != 0;
	if (lead < 0xc0 || lead >= 0xf8)
		return 0;
	return 2 + (lead >= 0xe0) + (lead >= 0xf0);
}

static size_t decode(const char *text, uint32_t *code)
{
	static const uint32_t least[] = { 0, 0, 0x80, 0x800, 0x10000 };
	const unsigned char *at = (const unsigned char *)text;
	size_t size = size_by_lead(*at);

	*code = size > 1 ? *at & (0x7f >> size) : *at;
	for (size_t i = 1; i < size; i++) {
		if ((at[i] & 0xc0) != 0x80)
			return 0;
		*code = *code << 6 | (at[i] & 0x3f);
	}
	bool surrogate = *code >= 0xd800 && *code <= 0xdfff;
	return *code < least[size] || *code > 0x10ffff || surrogate ? 0 : size;
}

size_t pp_utf8_size(const char *text)
{
	uint32_t code;

	return decode(text, &code);
}

size_t pp_utf8_printable_size(const char *text)
{
	uint32_t code;
	size_t size = decode(text, &code);
	bool control = code < 0x20 || (code >= 0x7f && code < 0xa0);

	return control || code == 0xfffe || code == 0xffff ? 0 : size;
}

char *pp_utf8_escape(const char *text, size_t (*size_of)(const char *text))
{
	char *valid = malloc(strlen(text) * strlen("\\xNN") + 1);
	char *end = valid;

	if (!valid)
		return NULL;
	while (*text) {
		size_t size = size_of(text);

		if (size)
			end = mempcpy(end, text, size);
		else
			end += sprintf(end, PP_BYTE_ESCAPE,
				       (unsigned char)*text);
		text += size ?: 1;
	}
	*end = '\0';
	return valid;
}
