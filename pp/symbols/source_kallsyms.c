/* SPDX-License-Identifier: GPL-2.0-or-later */
#include <errno.h>
#include <string.h>

#include "pp/symbols/sources.h"

struct table {
	OP_VEC(struct pp_candidate) symbols; /* it owns their names */
	uint64_t text, stext, etext;
};

static void release_table(struct table *table)
{
	op_vec_for_each(symbol, &table->symbols)
		free((char *)symbol->name);
	op_vec_release(&table->symbols);
}
OP_DEFINE_AUTO_VALUE(struct table, release_table)

/* "ADDRESS TYPE NAME", and a tab if a module follows. False without memory. */
static bool add_line(struct table *table, char *line)
{
	char *rest;
	uint64_t address = strtoull(line, &rest, 16);
	if (strlen(rest) < 4 || !strchr("tTwW", rest[1]) || strchr(rest, '\t'))
		return true;

	char *name = strndup(rest + 3, strcspn(rest + 3, "\n"));
	struct pp_candidate symbol = {
		name, address, 0, .binding = pp_binding_of_letter(rest[1])
	};
	if (!name || !op_vec_push(&table->symbols, symbol)) {
		free(name);
		return false;
	}
	if (strcmp(name, "_text") == 0)
		table->text = address;
	else if (strcmp(name, "_stext") == 0)
		table->stext = address;
	else if (strcmp(name, "_etext") == 0)
		table->etext = address;
	return true;
}

static struct op_error *read_table(struct table *table)
{
	OP_AUTO(fclose) FILE *in = fopen(ODB_CLASSIC_KALLSYMS, "re");
	OP_AUTO(free) char *line = NULL;
	size_t room = 0;

	if (!in)
		return op_error_new(errno, NULL,
				    "cannot read " ODB_CLASSIC_KALLSYMS);
	while (getline(&line, &room, in) > 0)
		if (!add_line(table, line))
			return op_error_nomem();
	return table->etext ? NULL :
			      op_error_new(0, "run as root",
					   ODB_CLASSIC_KALLSYMS
					   " hides its addresses");
}

static int highest_first(const void *left, const void *right)
{
	const struct pp_candidate *a = left, *b = right;

	return OP_COMPARE(b->address, a->address);
}

/* The table has no sizes, but it has every function. */
static struct op_error *offer_all(struct table *table, struct pp_cover *cover)
{
	uint64_t end = table->etext, last = table->etext;

	op_vec_sort(&table->symbols, highest_first);
	op_vec_for_each(symbol, &table->symbols) {
		if (symbol->address >= table->etext)
			continue;
		if (symbol->address < last)
			end = last;
		last = symbol->address;
		symbol->size = end - symbol->address;
		if (!pp_cover_offer(cover, symbol))
			return op_error_nomem();
	}
	return NULL;
}

struct op_error *pp_source_kallsyms(struct pp_reading *reading)
{
	if (!reading->search->trust_images)
		return op_error_new(
			0,
			"if the kernel that was profiled is the one running, give --trust-images",
			"the session does not have the symbols of " ODB_CLASSIC_KALLSYMS);

	OP_AUTO(release_table) struct table table = { 0 };
	OP_TRY(read_table(&table));
	OP_TRY(pp_cover_begin_at(&reading->cover, table.stext ?: table.text));
	return offer_all(&table, &reading->cover);
}
