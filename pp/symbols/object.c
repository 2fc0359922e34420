/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/symbols/object.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <string.h>

/*
 * libbfd has no call for a symbol's size, and does not install the header that
 * shows it. This is how its elf_symbol_type begins.
 */
struct elf_symbol {
	asymbol symbol;
	bfd_vma st_value, st_size;
};

static struct op_error *failure(const char *path)
{
	return op_error_new(0, "check the file with readelf",
			    "cannot read the symbols of %s: %s", path,
			    bfd_errmsg(bfd_get_error()));
}

/* libbfd would print its own lines, with the file's raw text in them. */
static void keep_quiet(const char *format, va_list args)
{
	(void)format;
	(void)args;
}

struct op_error *pp_object_open(int fd, const char *path, bfd **ret)
{
	bfd_init();
	bfd_set_error_handler(keep_quiet);

	int own = fcntl(fd, F_DUPFD_CLOEXEC, 0);
	if (own < 0)
		return op_error_new(errno, NULL, "cannot read %s", path);

	OP_AUTO(bfd_close) bfd *object = bfd_fdopenr(path, NULL, own);
	if (!object || !bfd_check_format(object, bfd_object))
		return failure(path);
	if (bfd_get_flavour(object) != bfd_target_elf_flavour)
		return op_error_new(0, NULL, "%s is not an ELF file", path);
	*ret = OP_MOVE(object);
	return NULL;
}

static bool holds(const asection *section, uint64_t offset)
{
	const flagword code = SEC_CODE | SEC_LOAD;

	return (section->flags & code) == code &&
	       offset - section->filepos < section->size;
}

static const asection *section_at(const bfd *object, uint64_t offset)
{
	const asection *section = object->sections;

	while (section && !holds(section, offset))
		section = section->next;
	return section;
}

struct op_error *pp_object_place(bfd *object, struct pp_cover *cover)
{
	return pp_object_place_shifted(object, 0, cover);
}

struct op_error *pp_object_place_shifted(bfd *object, uint64_t shift,
					 struct pp_cover *cover)
{
	const asection *section = NULL;

	op_vec_for_each(place, &cover->image->places) {
		uint64_t offset = place->offset + shift;

		if (!section || !holds(section, offset))
			section = section_at(object, offset);
		if (!section)
			continue;
		place->address = offset - section->filepos + section->vma;
		if (!pp_cover_add(cover, place))
			return op_error_nomem();
	}
	pp_cover_begin(cover);
	return NULL;
}

asection *pp_object_section_at(bfd *object, uint64_t address, flagword flags)
{
	for (asection *at = object->sections; at; at = at->next)
		if ((at->flags & flags) == flags &&
		    address - at->vma < at->size)
			return at;
	return NULL;
}

uint64_t pp_object_symbol_size(const asymbol *symbol)
{
	return ((const struct elf_symbol *)symbol)->st_size;
}

asymbol *pp_object_make_function(asection *section, const char *name,
				 uint64_t offset, uint64_t size)
{
	asymbol *symbol = bfd_make_empty_symbol(section->owner);
	char *copy = bfd_alloc(section->owner, strlen(name) + 1);
	if (!symbol || !copy)
		return NULL;

	symbol->name = memcpy(copy, name, strlen(name) + 1);
	symbol->flags = BSF_FUNCTION;
	symbol->section = section;
	symbol->value = offset;
	((struct elf_symbol *)symbol)->st_size = size;
	return symbol;
}

bool pp_object_has_symtab(bfd *object)
{
	return bfd_get_symtab_upper_bound(object) > (long)sizeof(asymbol *);
}

static enum pp_binding binding_of(const asymbol *symbol)
{
	if (symbol->flags & BSF_LOCAL)
		return PP_LOCAL;
	return symbol->flags & BSF_WEAK ? PP_WEAK : PP_GLOBAL;
}

static bool offer(struct pp_cover *cover, const asymbol *symbol)
{
	if (!(symbol->section->flags & SEC_CODE) ||
	    symbol->flags & (BSF_SECTION_SYM | BSF_FILE))
		return true;

	struct pp_candidate candidate = {
		.name = symbol->name,
		.address = bfd_asymbol_value(symbol),
		.size = ((const struct elf_symbol *)symbol)->st_size,
		.binding = binding_of(symbol),
	};
	return pp_cover_offer(cover, &candidate);
}

static int by_position(const void *left, const void *right)
{
	const asymbol *a = *(asymbol *const *)left;
	const asymbol *b = *(asymbol *const *)right;

	return OP_COMPARE(a->section->id, b->section->id) ?:
		       OP_COMPARE(a->value, b->value);
}

/*
 * A classic symbol reaches to @limit, where the next begins. A gap that is too
 * wide for padding may hold a function whose symbol is gone, so it stays out.
 */
static void extend(asymbol *symbol, uint64_t limit)
{
	bfd_vma *size = &((struct elf_symbol *)symbol)->st_size;
	uint64_t reach = limit - symbol->value;
	unsigned int power = OP_MIN(symbol->section->alignment_power, 6);

	if (symbol->value < limit &&
	    (!*size || reach - *size < OP_MAX(1U << power, 16)))
		*size = reach;
}

/* Those that mark code and data on Arm, and the assembler's own labels. */
static bool is_marker(const asymbol *symbol)
{
	return symbol->flags & (BSF_SECTION_SYM | BSF_FILE) ||
	       (!((const struct elf_symbol *)symbol)->st_size &&
		(symbol->name[0] == '$' || symbol->name[0] == '.'));
}

/* Keep the symbols that classic keys can reach, and return their number. */
static long apply_classic_rules(const struct odb_image *record, asymbol **table,
				long count)
{
	long kept = 0;
	uint64_t limit = 0;

	for (long i = 0; i < count; i++)
		if (!is_marker(table[i]) &&
		    (record->kind != ODB_IMAGE_MODULE ||
		     strcmp(table[i]->section->name, ".text") == 0))
			table[kept++] = table[i];
	qsort(table, kept, sizeof(asymbol *), by_position);
	for (long i = kept; i--;) {
		const asymbol *next = i + 1 < kept ? table[i + 1] : NULL;

		if (!next || next->section != table[i]->section)
			limit = table[i]->section->size;
		else if (next->value > table[i]->value)
			limit = next->value;
		extend(table[i], limit);
	}
	return kept;
}

/* A .symtab has "name@@VERSION" where the .dynsym has the name alone. */
static void drop_versions(struct pp_cover *cover, size_t first)
{
	for (size_t i = first; i < cover->names.count; i++)
		*strchrnul(cover->names.at[i] + 1, '@') = '\0';
}

struct op_error *pp_object_offer(bfd *object, struct pp_cover *cover)
{
	bool full = pp_object_has_symtab(object);
	long size = full ? bfd_get_symtab_upper_bound(object) :
			   bfd_get_dynamic_symtab_upper_bound(object);
	if (size <= 0)
		return NULL; /* static and stripped */

	OP_AUTO(free) asymbol **table = malloc(size);
	if (!table)
		return op_error_nomem();

	long count = full ? bfd_canonicalize_symtab(object, table) :
			    bfd_canonicalize_dynamic_symtab(object, table);
	if (count < 0)
		return failure(bfd_get_filename(object));

	if (full && cover->image->record->classic)
		count = apply_classic_rules(cover->image->record, table, count);

	size_t first = cover->names.count;
	for (long i = 0; i < count; i++)
		if (!offer(cover, table[i]))
			return op_error_nomem();
	drop_versions(cover, first);
	return NULL;
}
