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
	const asection *section = NULL;

	op_vec_for_each(place, &cover->image->places) {
		if (!section || !holds(section, place->offset))
			section = section_at(object, place->offset);
		if (!section)
			continue;
		place->address =
			place->offset - section->filepos + section->vma;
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

	size_t first = cover->names.count;
	for (long i = 0; i < count; i++)
		if (!offer(cover, table[i]))
			return op_error_nomem();
	drop_versions(cover, first);
	return NULL;
}
