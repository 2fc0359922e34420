/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "libop/copy_name.h"

#include <string.h>

#include "libutil/text.h"

#define DIGITS (2 * (size_t)OP_HASH_SIZE)
#define PUBLIC ".public"
#define PRIVATE ".private"

struct op_copy_name op_copy_name(const struct op_contents *contents,
				 bool public)
{
	struct op_copy_name name;

	op_hex(name.text, contents->hash, OP_HASH_SIZE);
	snprintf(name.text + DIGITS, sizeof(name.text) - DIGITS, "%s",
		 public ? PUBLIC : PRIVATE);
	return name;
}

static bool is_copy_name(const char *name)
{
	return name && strspn(name, "0123456789abcdef") == DIGITS &&
	       (strcmp(name + DIGITS, PUBLIC) == 0 ||
		strcmp(name + DIGITS, PRIVATE) == 0);
}

bool op_copy_name_parse(const char *name, struct op_contents *ret)
{
	if (!is_copy_name(name))
		return false;
	for (size_t i = 0; i < OP_HASH_SIZE; i++) {
		const char pair[] = { name[2 * i], name[2 * i + 1], '\0' };

		ret->hash[i] = strtoul(pair, NULL, 16);
	}
	return true;
}

bool op_copies_differ(const char *a, const char *b)
{
	return is_copy_name(a) && is_copy_name(b) && memcmp(a, b, DIGITS) != 0;
}

bool op_copy_is_private(const char *name)
{
	return is_copy_name(name) && op_has_suffix(name, PRIVATE);
}
