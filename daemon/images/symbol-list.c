/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "daemon/images/symbol-list.h"

#include <string.h>

#include "daemon/images/symbol-file.h"
#include "libutil/vec.h"

struct op_error *opd_symbol_list_add(struct opd_symbol_list *list,
				     const struct odb_symbol *symbol)
{
	if (!op_vec_reserve(list, list->count + 1))
		return op_error_nomem();

	struct odb_symbol *copy = &list->at[list->count];
	*copy = *symbol;
	copy->name = strdup(symbol->name);
	if (!copy->name)
		return op_error_nomem();
	list->count++;
	return NULL;
}

static struct op_error *add(void *list, const struct odb_symbol *symbol)
{
	return opd_symbol_list_add(list, symbol);
}

bool opd_symbol_list_load(struct opd_symbol_list *list, struct op_dir *dir,
			  const char *name)
{
	return opd_symbol_file_read(dir, name, add, list);
}

/* Of two that differ only in size, the longer comes first and so stays. */
static int by_offset(const void *left, const void *right)
{
	const struct odb_symbol *a = left, *b = right;

	return OP_COMPARE(a->offset, b->offset) ?:
		       strcmp(a->name, b->name) ?:
						  OP_COMPARE(b->size, a->size);
}

struct op_error *opd_symbol_list_save(struct opd_symbol_list *list,
				      struct op_dir *dir, const char *name)
{
	struct opd_symbol_file *file = opd_symbol_file_begin(dir, name);
	if (!file)
		return op_error_nomem();

	op_vec_sort(list, by_offset);
	op_vec_for_each(symbol, list)
		if (symbol == list->at || symbol[-1].offset != symbol->offset ||
		    strcmp(symbol[-1].name, symbol->name) != 0)
			opd_symbol_file_put(file, symbol);
	return opd_symbol_file_finish(file, NULL);
}

void opd_symbol_list_release(struct opd_symbol_list *list)
{
	op_vec_for_each(symbol, list)
		free((char *)symbol->name);
	op_vec_release(list);
}
