/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/symbols/symtab.h"

#include <string.h>

#include "libutil/text.h"

#define VERSION_HIDDEN 0x8000

struct entry {
	struct pp_candidate candidate;
	size_t section;
};

struct table {
	Elf *elf;
	struct pp_cover *cover;
	Elf_Data *symbols, *strings;
	Elf_Data *long_indexes, *versions; /* or NULL */
	OP_VEC(GElf_Shdr) sections; /* zeroed unless their symbols count */
	bool relocatable;
};

Elf_Scn *pp_elf_section_of_type(Elf *elf, GElf_Word type)
{
	GElf_Shdr header;

	for (Elf_Scn *at = NULL; (at = elf_nextscn(elf, at));)
		if (gelf_getshdr(at, &header) && header.sh_type == type)
			return at;
	return NULL;
}

const char *pp_elf_section_name(Elf *elf, Elf_Scn *section, GElf_Shdr *header)
{
	size_t names;

	*header = (GElf_Shdr){ 0 };
	if (!gelf_getshdr(section, header) || elf_getshdrstrndx(elf, &names))
		return "";
	return elf_strptr(elf, names, header->sh_name) ?: "";
}

bool pp_is_plt_section(const char *name)
{
	return strcmp(name, ".plt") == 0 || strcmp(name, ".iplt") == 0 ||
	       op_skip_prefix(name, ".plt.");
}

static bool symbols_count_in(const struct odb_image *record, const char *name)
{
	/* Some linkers have symbols for stubs, each in its own style. */
	if (!record->classic)
		return !pp_is_plt_section(name);
	return record->kind != ODB_IMAGE_MODULE || strcmp(name, ".text") == 0;
}

static bool list_sections(struct table *table)
{
	Elf_Scn *at;

	for (size_t i = 0; (at = elf_getscn(table->elf, i)); i++) {
		GElf_Shdr header;
		const char *name = pp_elf_section_name(table->elf, at, &header);

		if (!(header.sh_flags & SHF_EXECINSTR) ||
		    !symbols_count_in(table->cover->image->record, name))
			header = (GElf_Shdr){ 0 };
		if (!op_vec_push(&table->sections, header))
			return false;
	}
	return true;
}

static Elf_Data *data_of_type(Elf *elf, GElf_Word type)
{
	return elf_getdata(pp_elf_section_of_type(elf, type), NULL);
}

static bool open_table(struct table *table, Elf_Scn *section)
{
	GElf_Shdr header;
	GElf_Ehdr file;
	if (!gelf_getshdr(section, &header) || !gelf_getehdr(table->elf, &file))
		return false;

	table->relocatable = file.e_type == ET_REL;
	if (header.sh_type == SHT_DYNSYM)
		table->versions = data_of_type(table->elf, SHT_GNU_versym);
	else
		table->long_indexes =
			data_of_type(table->elf, SHT_SYMTAB_SHNDX);
	table->symbols = elf_getdata(section, NULL);
	table->strings =
		elf_getdata(elf_getscn(table->elf, header.sh_link), NULL);

	const Elf_Data *text = table->strings;
	return table->symbols && text && text->d_buf && text->d_size &&
	       !((const char *)text->d_buf)[text->d_size - 1];
}

static enum pp_binding binding_of(const struct table *table, int index,
				  const GElf_Sym *symbol)
{
	GElf_Versym version = 0;

	if (GELF_ST_BIND(symbol->st_info) == STB_LOCAL)
		return PP_LOCAL;
	if (gelf_getversym(table->versions, index, &version) &&
	    version & VERSION_HIDDEN)
		return PP_OUTDATED;
	return GELF_ST_BIND(symbol->st_info) == STB_WEAK ? PP_WEAK : PP_GLOBAL;
}

/* Those that mark code and data on Arm, and the assembler's own labels. */
static bool is_marker(const GElf_Sym *symbol, const char *name)
{
	int type = GELF_ST_TYPE(symbol->st_info);

	return type == STT_SECTION || type == STT_FILE ||
	       (!symbol->st_size && (name[0] == '$' || name[0] == '.'));
}

/* False at the end. The section stays 0 unless the symbol names code. */
static bool read_entry(const struct table *table, int index, struct entry *ret)
{
	GElf_Sym symbol;
	GElf_Word section = 0;
	if (!gelf_getsymshndx(table->symbols, table->long_indexes, index,
			      &symbol, &section))
		return false;

	ret->section = 0;
	if (symbol.st_shndx < SHN_LORESERVE)
		section = symbol.st_shndx;
	if (section >= table->sections.count ||
	    !table->sections.at[section].sh_flags ||
	    symbol.st_name >= table->strings->d_size)
		return true;

	const char *name = (const char *)table->strings->d_buf + symbol.st_name;
	ret->section = is_marker(&symbol, name) ? 0 : section;
	ret->candidate = (struct pp_candidate){
		.name = name,
		.address = symbol.st_value,
		.size = symbol.st_size,
		.binding = binding_of(table, index, &symbol),
		.untyped = GELF_ST_TYPE(symbol.st_info) == STT_NOTYPE,
		.indirect = GELF_ST_TYPE(symbol.st_info) == STT_GNU_IFUNC,
	};
	if (table->relocatable)
		ret->candidate.address += table->sections.at[section].sh_addr;
	return true;
}

/* A .symtab has "name@@DEFAULT" or "name@OLD" where a .dynsym has the name. */
static bool offer(struct pp_cover *cover, struct pp_candidate candidate)
{
	bool is_mark = !candidate.size || candidate.indirect;
	if (!is_mark &&
	    !pp_cover_wants(cover, candidate.address, candidate.size))
		return true;

	OP_AUTO(free) char *bare = NULL;
	const char *version = strchr(candidate.name, '@');
	if (version && version != candidate.name) {
		if (version[1] != '@' && candidate.binding != PP_LOCAL)
			candidate.binding = PP_OUTDATED;
		bare = strndup(candidate.name, version - candidate.name);
		candidate.name = bare;
	}
	return candidate.name && pp_cover_offer(cover, &candidate) &&
	       (!is_mark || pp_cover_mark(cover, &candidate));
}

static bool offer_all(const struct table *table)
{
	struct entry entry;

	for (int i = 0; read_entry(table, i, &entry); i++)
		if (entry.section && !offer(table->cover, entry.candidate))
			return false;
	return true;
}

static int by_position(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;

	return OP_COMPARE(a->section, b->section) ?:
		       OP_COMPARE(a->candidate.address, b->candidate.address);
}

/*
 * A classic symbol reaches to @limit, where the next begins. A gap that is too
 * wide for padding may hold a function whose symbol is gone, so it stays out.
 */
static void extend(struct pp_candidate *symbol, const GElf_Shdr *section,
		   uint64_t limit)
{
	uint64_t reach = limit - symbol->address;
	uint64_t alignment = OP_MIN(section->sh_addralign, 64);

	if (symbol->address < limit &&
	    (!symbol->size || reach - symbol->size < OP_MAX(alignment, 16)))
		symbol->size = reach;
}

static bool offer_extended(const struct table *table)
{
	OP_VEC(struct entry) all = { 0 };
	struct entry entry;
	uint64_t limit = 0;
	bool ok = true;

	for (int i = 0; ok && read_entry(table, i, &entry); i++)
		ok = !entry.section || op_vec_push(&all, entry);
	op_vec_sort(&all, by_position);
	for (size_t i = all.count; ok && i--;) {
		struct entry *at = &all.at[i];
		const GElf_Shdr *section = &table->sections.at[at->section];

		if (i + 1 == all.count || at[1].section != at->section)
			limit = section->sh_addr + section->sh_size;
		else if (at[1].candidate.address > at->candidate.address)
			limit = at[1].candidate.address;
		extend(&at->candidate, section, limit);
		ok = offer(table->cover, at->candidate);
	}
	op_vec_release(&all);
	return ok;
}

struct op_error *pp_symtab_offer(Elf *elf, struct pp_cover *cover)
{
	Elf_Scn *full = pp_elf_section_of_type(elf, SHT_SYMTAB);
	Elf_Scn *section = full ?: pp_elf_section_of_type(elf, SHT_DYNSYM);
	if (!section)
		return NULL; /* static and stripped */

	struct table table = { .elf = elf, .cover = cover };
	if (!open_table(&table, section))
		return op_error_new(0, "check the file with readelf",
				    "its symbol table is damaged");

	bool extends = full && cover->image->record->classic;
	bool ok = list_sections(&table) &&
		  (extends ? offer_extended(&table) : offer_all(&table));
	op_vec_release(&table.sections);
	return ok ? NULL : op_error_nomem();
}
