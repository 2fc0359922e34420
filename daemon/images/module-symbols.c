/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "daemon/images/module-symbols.h"

#include <string.h>

#include "daemon/images/kallsyms.h"
#include "daemon/images/lookup.h"
#include "libdb/records.h"
#include "libutil/text.h"

#define SCANS_MAX 3

/* One of /proc/kallsyms that is not the kernel's own. */
struct opd_outer_symbol {
	uint64_t address;
	char type;
	char *name; /* the owner's name follows, in the same memory */
	const char *owner;
};

struct gathering {
	struct opd_symbol_source *source;
	char *modules; /* as they were at the first of their symbols */
	bool full;
};

/* /proc/modules, less each line's "USES USERS", which change all the time. */
static char *describe_modules(struct opd_opener *opener)
{
	char *text = opd_read_system(opener, NULL, "/proc/modules");
	char *to = text;
	int field = 0;

	for (const char *from = text; from && *from; from++) {
		field = *from == '\n' ? 0 : field + (*from == ' ');
		if (field != 2 && field != 3)
			*to++ = *from;
	}
	if (text)
		*to = '\0';
	return text;
}

static bool gather(void *context, const struct opd_ksym *symbol)
{
	struct gathering *gathering = context;
	struct opd_symbol_source *source = gathering->source;
	if (!symbol->owner || symbol->name[0] == '$' || symbol->name[0] == '.')
		return true;
	if (!source->outer.count)
		gathering->modules = describe_modules(source->opener);

	char *name = op_format("%s%c%s", symbol->name, 0, symbol->owner);
	if (name && op_vec_push(&source->outer,
				(struct opd_outer_symbol){
					symbol->address, symbol->type, name,
					name + strlen(name) + 1 }))
		return true;
	free(name);
	gathering->full = true;
	return false;
}

static int by_address(const void *left, const void *right)
{
	const struct opd_outer_symbol *a = left, *b = right;

	return OP_COMPARE(a->address, b->address);
}

/*
 * The kernel goes through the symbols by number, so it skips some if modules
 * change meanwhile. Their code would then get a neighbour's name.
 */
static struct op_error *scan(struct opd_symbol_source *source)
{
	source->scanned = true;
	for (int i = 0; i < SCANS_MAX; i++) {
		struct gathering gathering = { .source = source };
		struct op_error *err =
			opd_kallsyms_scan(source->opener, gather, &gathering);
		OP_AUTO(free) char *before = gathering.modules;
		OP_AUTO(free) char *after = describe_modules(source->opener);

		if (!err && gathering.full)
			err = op_error_nomem();
		if (!err && op_text_equal(before, after)) {
			op_vec_sort(&source->outer, by_address);
			return NULL;
		}
		opd_symbol_source_release(source);
		OP_TRY(err);
	}
	return op_error_new(
		0, "use --collector=module",
		"modules kept changing while their symbols were read");
}

void opd_symbol_source_release(struct opd_symbol_source *source)
{
	op_vec_for_each(symbol, &source->outer)
		free(symbol->name);
	op_vec_release(&source->outer);
}

struct walk {
	const char *module;
	uint64_t start, limit; /* of the section, and the start of the next */
	uint64_t apart; /* init code and the rest are allocated apart */
	uint64_t offset; /* of its start, in the image */
	struct opd_symbol_list *symbols;
};

static struct op_error *add(const struct walk *walk, uint64_t start,
			    uint64_t end, char type, const char *name)
{
	const struct odb_symbol symbol = {
		.offset = walk->offset + (start - walk->start),
		.size = OP_MIN(end, walk->limit) - start,
		.type = type,
		.name = name,
	};

	return opd_symbol_list_add(walk->symbols, &symbol);
}

static struct op_error *walk_device(const struct walk *walk, int device)
{
	struct opd_lookup found;

	for (uint64_t at = walk->start;
	     at < walk->limit && opd_lookup(device, at, &found) &&
	     op_text_equal(found.module, walk->module);
	     at = found.start + found.size)
		if (found.start == at)
			OP_TRY(add(walk, at, at + found.size, 't', found.name));
	return NULL;
}

static size_t first_at(const struct opd_symbol_source *source, uint64_t address)
{
	return op_vec_first_from(&source->outer, address, address);
}

static bool is_function_of(const struct opd_outer_symbol *symbol,
			   const char *module)
{
	return strcmp(symbol->owner, module) == 0 &&
	       opd_ksym_is_code(symbol->type, symbol->name);
}

/*
 * Nothing says where the last function ends. But the page after its first is
 * the module's or a guard page, wherever the module is loaded.
 */
static uint64_t end_of(const struct walk *walk,
		       const struct opd_symbol_source *source, uint64_t address)
{
	uint64_t page = getpagesize();
	uint64_t sure = (address | (page - 1)) + 1 + page;
	size_t i = first_at(source, address + 1);
	if (i == source->outer.count)
		return sure;

	const struct opd_outer_symbol *next = &source->outer.at[i];
	if (next->address < walk->apart && is_function_of(next, walk->module))
		return next->address;
	return OP_MIN(next->address, sure);
}

/* A section ends with the run of the module's functions that begins it. */
static struct op_error *walk_list(const struct walk *walk,
				  const struct opd_symbol_source *source)
{
	for (size_t i = first_at(source, walk->start); i < source->outer.count;
	     i++) {
		const struct opd_outer_symbol *symbol = &source->outer.at[i];
		if (symbol->address >= walk->limit ||
		    !is_function_of(symbol, walk->module))
			break;
		OP_TRY(add(walk, symbol->address,
			   end_of(walk, source, symbol->address), symbol->type,
			   symbol->name));
	}
	return NULL;
}

/* The start of the first section after @start whose init is as given. */
static uint64_t next_section(const struct opd_code_sections *sections,
			     uint64_t start, bool init)
{
	uint64_t next = UINT64_MAX;

	op_vec_for_each(section, sections)
		if (section->start > start && section->init == init)
			next = OP_MIN(next, section->start);
	return next;
}

struct op_error *
opd_module_symbols_read(struct opd_symbol_source *source, const char *module,
			const struct opd_code_sections *sections,
			struct opd_symbol_list *symbols)
{
	if (source->device < 0 && !source->scanned)
		OP_TRY(scan(source));

	op_vec_for_each(section, sections) {
		uint64_t start = section->start;
		uint64_t apart = next_section(sections, start, !section->init);
		uint64_t next = next_section(sections, start, section->init);
		const struct walk walk = {
			.module = module,
			.start = start,
			.limit = OP_MIN(next, apart),
			.apart = apart,
			.offset = ODB_MODULE_OFFSET(section - sections->at, 0),
			.symbols = symbols,
		};

		OP_TRY(source->device < 0 ? walk_list(&walk, source) :
					    walk_device(&walk, source->device));
	}
	return NULL;
}
