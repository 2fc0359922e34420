/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "libutil/vec.h"

#include <string.h>

bool op_vec_resize_(void *at, size_t *room, size_t wanted, size_t item_size)
{
	void *items;

	memcpy(&items, at, sizeof(items));
	items = reallocarray(items, wanted, item_size);
	if (!items)
		return false;
	memcpy(at, &items, sizeof(items));
	*room = wanted;
	return true;
}

bool op_vec_grow_(void *at, size_t *room, size_t need, size_t item_size)
{
	return op_vec_resize_(at, room, OP_MAX(need, *room * 2 + 4), item_size);
}

bool op_strings_add(struct op_strings *list, const char *text)
{
	char *copy = strdup(text);

	if (copy && op_vec_push(list, copy))
		return true;
	free(copy);
	return false;
}

bool op_strings_contain(const struct op_strings *list, const char *text)
{
	op_vec_for_each(item, list)
		if (strcmp(*item, text) == 0)
			return true;
	return false;
}

bool op_strings_split(struct op_strings *list, const char *text)
{
	OP_AUTO(free) char *item = malloc(strlen(text) + 1);
	if (!item)
		return false;

	while (*text) {
		size_t length = 0;

		for (; *text && *text != ','; text++) {
			if (text[0] == '\\' && text[1] == ',')
				text++;
			item[length++] = *text;
		}
		item[length] = '\0';
		if (length && !op_strings_add(list, item))
			return false;
		if (*text)
			text++;
	}
	return true;
}

void op_strings_release(struct op_strings *list)
{
	op_vec_for_each(item, list)
		free(*item);
	op_vec_release(list);
}
