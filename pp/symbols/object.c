/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/symbols/object.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <string.h>

#include "pp/symbols/frames.h"
#include "pp/symbols/plt.h"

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

/* libelf's view of the same file, for the caller to end; or NULL. */
static Elf *elf_of(const bfd *object)
{
	elf_version(EV_CURRENT);
	return elf_begin(fileno(object->iostream), ELF_C_READ_MMAP, NULL);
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

static bool find_address(Elf *elf, struct pp_place *place)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		uint64_t into = place->offset - segment.p_offset;

		if (segment.p_type == PT_LOAD && segment.p_flags & PF_X &&
		    into < segment.p_filesz) {
			place->address = segment.p_vaddr + into;
			return true;
		}
	}
	return false;
}

static struct op_error *place_by_segments(Elf *elf, struct pp_cover *cover)
{
	op_vec_for_each(place, &cover->image->places)
		if (find_address(elf, place) && !pp_cover_add(cover, place))
			return op_error_nomem();
	pp_cover_begin(cover);
	return NULL;
}

struct op_error *pp_object_place(bfd *object, struct pp_cover *cover)
{
	OP_AUTO(elf_end) Elf *elf = elf_of(object);

	if (!elf_nextscn(elf, NULL))
		return place_by_segments(elf, cover);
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

/* libbfd's table is the file's, in order, without the null symbol. */
long pp_object_read_table(bfd *object, bool dynamic, asymbol **table)
{
	long count = dynamic ? bfd_canonicalize_dynamic_symtab(object, table) :
			       bfd_canonicalize_symtab(object, table);
	OP_AUTO(elf_end) Elf *elf = elf_of(object);
	Elf_Data *symbols = elf_getdata(
		pp_elf_section_of_type(elf, dynamic ? SHT_DYNSYM : SHT_SYMTAB),
		NULL);
	GElf_Sym symbol;

	for (int i = 0; i < count; i++)
		table[i]->udata.i = gelf_getsym(symbols, i + 1, &symbol) ?
					    symbol.st_size :
					    0;
	return count;
}

uint64_t pp_object_symbol_size(const asymbol *symbol)
{
	return symbol->udata.i;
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
	symbol->udata.i = size;
	return symbol;
}

bool pp_object_has_symtab(bfd *object)
{
	return bfd_get_symtab_upper_bound(object) > (long)sizeof(asymbol *);
}

struct op_error *pp_object_offer(bfd *object, struct pp_cover *cover)
{
	OP_AUTO(elf_end) Elf *elf = elf_of(object);
	struct op_error *err = elf ? pp_symtab_offer(elf, cover) :
				     op_error_new(0,
						  "check the file with readelf",
						  "%s", elf_errmsg(-1));

	return op_error_wrap(err, "cannot read the symbols of %s",
			     bfd_get_filename(object));
}

static bool has_unnamed_places(const struct pp_cover *cover)
{
	op_vec_for_each(place, &cover->places)
		if ((*place)->symbol == PP_NO_SYMBOL)
			return true;
	return false;
}

struct op_error *pp_object_offer_rest(bfd *object, bfd *debug,
				      struct pp_cover *cover)
{
	OP_AUTO(elf_end) Elf *elf = elf_of(object);
	if (!pp_plt_offer(elf, cover))
		return op_error_nomem();
	OP_TRY(pp_cover_finish(cover));
	if (!has_unnamed_places(cover))
		return NULL;

	OP_AUTO(elf_end) Elf *debug_elf = debug ? elf_of(debug) : NULL;
	return pp_frames_offer(elf, cover) &&
			       pp_frames_offer(debug_elf, cover) ?
		       NULL :
		       op_error_nomem();
}
