/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/select/list.h"

#define VALUES_MAX 12

void pp_list_add(struct pp_list *list, const char *value)
{
	if (list->more || op_strings_contain(&list->values, value))
		return;
	list->more = list->values.count == VALUES_MAX ||
		     !op_strings_add(&list->values, value);
}

const char *pp_list_text(struct pp_list *list)
{
	size_t size;

	free(OP_MOVE(list->text));
	FILE *out = open_memstream(&list->text, &size);
	if (!out)
		return "...";
	for (size_t i = 0; i < list->values.count; i++)
		fprintf(out, "%s%s", i ? ", " : "", list->values.at[i]);
	if (list->more)
		fputs(", ...", out);
	return fclose(out) == 0 ? list->text : "...";
}

void pp_list_release(struct pp_list *list)
{
	op_strings_release(&list->values);
	free(OP_MOVE(list->text));
}
