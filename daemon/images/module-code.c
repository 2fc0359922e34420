/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "daemon/images/module-code.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "daemon/images/kallsyms.h"
#include "daemon/images/symbol-file.h"
#include "libutil/file.h"
#include "libutil/text.h"

/* The last function of a module has no symbol after it to say where it ends. */
#define FUNCTION_MAX 65536

struct gathering {
	struct opd_outer_symbols *symbols;
	bool full;
};

static bool gather(void *context, const struct opd_ksym *symbol)
{
	struct gathering *gathering = context;
	if (!symbol->owner || symbol->name[0] == '$' || symbol->name[0] == '.')
		return true;

	char *name = op_format("%s%c%s", symbol->name, 0, symbol->owner);
	if (name && op_vec_push(gathering->symbols,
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

struct op_error *opd_outer_symbols_read(struct opd_opener *opener,
					struct opd_outer_symbols *symbols)
{
	struct gathering gathering = { .symbols = symbols };

	OP_TRY(opd_kallsyms_scan(opener, gather, &gathering));
	op_vec_sort(symbols, by_address);
	return gathering.full ? op_error_nomem() : NULL;
}

void opd_outer_symbols_release(struct opd_outer_symbols *symbols)
{
	op_vec_for_each(symbol, symbols)
		free(symbol->name);
	op_vec_release(symbols);
}

static int by_name(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

/* By name, so that a section has the same index whenever it is loaded. */
static struct op_error *list_sections(struct opd_opener *opener,
				      const char *module,
				      struct op_strings *names)
{
	OP_AUTO(close)
	int fd = opd_open_system(opener, "/sys/module/%s/sections", module);
	OP_AUTO(closedir) DIR *dir = fd < 0 ? NULL : fdopendir(fd);
	if (!dir)
		return op_error_new(fd < 0 ? -fd : errno, NULL,
				    "cannot list its sections");
	op_move_fd(&fd);

	for (const struct dirent *entry; (entry = readdir(dir));)
		if (strstr(entry->d_name, ".text") &&
		    !strchr(entry->d_name, ',') &&
		    !op_strings_add(names, entry->d_name))
			return op_error_nomem();
	op_vec_sort(names, by_name);
	return NULL;
}

static struct op_error *read_sections(struct opd_opener *opener,
				      const char *module, bool loading,
				      struct opd_module_code *code, char **list)
{
	OP_AUTO(op_strings_release) struct op_strings names = { 0 };
	OP_TRY(list_sections(opener, module, &names));

	op_vec_for_each(name, &names) {
		OP_AUTO(free)
		char *text = opd_read_system(opener, NULL,
					     "/sys/module/%s/sections/%s",
					     module, *name);
		if (!text)
			return op_error_new(0, NULL,
					    "cannot read where its %s lies",
					    *name);

		bool freed = !loading && op_skip_prefix(*name, ".init");
		uint64_t start = freed ? 0 : strtoull(text, NULL, 16);
		OP_AUTO(free) char *before = *list;
		*list = before ? op_format("%s,%s", before, *name) :
				 strdup(*name);
		if (!*list ||
		    !op_vec_push(&code->sections,
				 (struct opd_code_section){ start, start }))
			return op_error_nomem();
	}
	return NULL;
}

static uint64_t next_section(const struct opd_module_code *code, uint64_t start)
{
	uint64_t next = UINT64_MAX;

	op_vec_for_each(section, &code->sections)
		if (section->start > start)
			next = OP_MIN(next, section->start);
	return next;
}

static size_t first_at(const struct opd_outer_symbols *symbols,
		       uint64_t address)
{
	return op_vec_first_from(symbols, address, address);
}

/* A section ends with the run of the module's functions that begins it. */
static void walk_section(const struct opd_outer_symbols *symbols,
			 const char *module, struct opd_module_code *code,
			 size_t index, struct opd_symbol_file *file)
{
	struct opd_code_section *section = &code->sections.at[index];
	uint64_t limit = next_section(code, section->start);

	for (size_t i = first_at(symbols, section->start); i < symbols->count;
	     i++) {
		const struct opd_outer_symbol *symbol = &symbols->at[i];

		if (symbol->address >= limit ||
		    strcmp(symbol->owner, module) != 0 ||
		    !opd_ksym_is_code(symbol->type, symbol->name)) {
			limit = OP_MIN(limit, symbol->address);
			break;
		}
		section->end = symbol->address + FUNCTION_MAX;
		opd_symbol_file_add(
			file,
			ODB_MODULE_OFFSET(index,
					  symbol->address - section->start),
			symbol->type, symbol->name);
	}
	section->end = OP_MIN(section->end, limit);
	opd_symbol_file_bound(
		file, ODB_MODULE_OFFSET(index, section->end - section->start));
}

static struct op_error *keep_symbols(struct opd_opener *opener,
				     const struct opd_outer_symbols *symbols,
				     const char *module, const char *file_name,
				     struct opd_module_code *code)
{
	struct opd_symbol_file *file =
		opd_symbol_file_begin(opd_opener_dir(opener), file_name);
	if (!file)
		return op_error_nomem();

	for (size_t i = 0; i < code->sections.count; i++)
		if (code->sections.at[i].start)
			walk_section(symbols, module, code, i, file);
	return opd_symbol_file_finish(file, NULL);
}

/*
 * The kept size of a section's last function reached to whatever lay behind it
 * then. Only the page in which it begins is sure to be the module's now.
 */
static struct op_error *recall_symbol(void *context,
				      const struct odb_symbol *symbol)
{
	struct opd_module_code *code = context;

	op_vec_for_each(section, &code->sections) {
		uint64_t offset =
			symbol->offset -
			ODB_MODULE_OFFSET(section - code->sections.at, 0);
		if (!section->start || offset >= ODB_MODULE_OFFSET(1, 0))
			continue;

		uint64_t address = section->start + offset;
		uint64_t page_end = (address | (getpagesize() - 1)) + 1;
		section->end = OP_MIN(address + symbol->size, page_end);
	}
	return NULL;
}

static bool read_identity(struct opd_opener *opener, const char *name,
			  struct op_identity *identity)
{
	size_t size;
	OP_AUTO(free)
	char *notes = opd_read_system(
		opener, &size, "/sys/module/%s/notes/.note.gnu.build-id", name);

	return notes && op_identity_of_notes(notes, size, identity);
}

bool opd_module_code_replaced(struct opd_opener *opener, const char *name,
			      const struct opd_module_code *code)
{
	const struct op_identity *known = &code->image->record.identity;
	struct op_identity now = { 0 };

	return read_identity(opener, name, &now) &&
	       memcmp(now.build_id, known->build_id, now.build_id_size) != 0;
}

struct op_error *opd_module_code_read(struct opd_images *images,
				      struct opd_opener *opener,
				      const struct opd_outer_symbols *symbols,
				      const char *name, bool loading,
				      struct opd_module_code *code)
{
	OP_AUTO(free) char *sections = NULL;
	OP_TRY(read_sections(opener, name, loading, code, &sections));

	struct odb_image record = { .kind = ODB_IMAGE_MODULE,
				    .sections = sections };
	if (!read_identity(opener, name, &record.identity))
		return op_error_new(0, NULL, "it has no build id");

	OP_AUTO(free) char *path = op_format("/%s", name);
	OP_AUTO(free) char *file = opd_symbol_file_name(&record.identity);
	if (!path || !file)
		return op_error_nomem();

	if (!symbols && !opd_symbol_file_read(opd_opener_dir(opener), file,
					      recall_symbol, code))
		return op_error_new(0, NULL, "its symbols are not kept");

	OP_AUTO(op_error_free)
	struct op_error *problem =
		symbols ? keep_symbols(opener, symbols, name, file, code) :
			  NULL;
	record.path = path;
	record.symbols = problem ? NULL : file;
	record.problem = problem ? problem->cause : NULL;
	code->image = opd_images_get(images, &record);
	return NULL;
}

void opd_module_code_release(struct opd_module_code *code)
{
	opd_image_put(OP_MOVE(code->image));
	op_vec_release(&code->sections);
}
