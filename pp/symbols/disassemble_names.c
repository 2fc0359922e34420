/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/symbols/disassemble_names.h"

#include <inttypes.h>
#include <string.h>

#include "libutil/text.h"

static bool relocatable(const bfd *object)
{
	return !(object->flags & (EXEC_P | DYNAMIC));
}

/* Each section of a module starts at 0, and so is an address space. */
static unsigned int space_of(const asection *section)
{
	return section->owner && relocatable(section->owner) ? section->id : 0;
}

static uint64_t size_of(const asymbol *symbol)
{
	return symbol->flags & (BSF_SYNTHETIC | BSF_SECTION_SYM) ?
		       0 :
		       pp_object_symbol_size(symbol);
}

static int compare_place(const asymbol *symbol, unsigned int space,
			 uint64_t address)
{
	return OP_COMPARE(space_of(symbol->section), space) ?:
		       OP_COMPARE(bfd_asymbol_value(symbol), address);
}

static int merit(const asymbol *symbol)
{
	flagword is = symbol->flags;

	return !(is & BSF_SECTION_SYM) << 4 | !!(is & BSF_FUNCTION) << 3 |
	       !!(is & BSF_OBJECT) << 2 | !(is & BSF_LOCAL) << 1 |
	       !!(is & BSF_GLOBAL);
}

/* Of those at one address, the best comes last, where a search ends. */
static int by_place(const void *left, const void *right)
{
	const asymbol *a = *(asymbol *const *)left;
	const asymbol *b = *(asymbol *const *)right;

	return compare_place(a, space_of(b->section), bfd_asymbol_value(b)) ?:
		       OP_COMPARE(merit(a), merit(b))			    ?:
		       OP_COMPARE(size_of(a), size_of(b))		    ?:
		       strcmp(b->name, a->name);
}

static int by_address(const void *a, const void *b)
{
	return OP_COMPARE((*(arelent *const *)a)->address,
			  (*(arelent *const *)b)->address);
}

static bool is_label(asymbol *symbol)
{
	if (!symbol->name || !*symbol->name ||
	    bfd_is_und_section(symbol->section) ||
	    bfd_is_com_section(symbol->section))
		return false;
	if (symbol->flags & (BSF_DEBUGGING | BSF_SECTION_SYM))
		return op_skip_prefix(symbol->name, ".plt") ||
		       op_skip_prefix(symbol->name, ".got");
	return !bfd_is_target_special_symbol(symbol->the_bfd, symbol);
}

static bool add(struct pp_names *names, asymbol *symbol)
{
	return !is_label(symbol) || op_vec_push(&names->sorted, symbol);
}

/* Returns how many symbols *@ret has. */
static long read_table(bfd *object, bool dynamic, asymbol ***ret)
{
	long size = dynamic ? bfd_get_dynamic_symtab_upper_bound(object) :
			      bfd_get_symtab_upper_bound(object);
	*ret = size > 0 ? malloc(size) : NULL;
	if (!*ret)
		return 0;

	long count = pp_object_read_table(object, dynamic, *ret);
	if (count <= 0)
		free(OP_MOVE(*ret));
	return OP_MAX(count, 0);
}

static bool read_symbols(struct pp_names *names)
{
	bfd *object = names->object;
	long own = read_table(object, false, &names->own);
	long dynamic = read_table(object, true, &names->dynamic);
	long stubs = bfd_get_synthetic_symtab(object, own, names->own, dynamic,
					      names->dynamic, &names->stubs);

	if (!own && names->debug && !relocatable(object))
		own = read_table(names->debug, false, &names->of_debug);

	asymbol **table = names->own ?: names->of_debug ?: names->dynamic;
	for (long i = 0; table && i < (own ?: dynamic); i++)
		if (!add(names, table[i]))
			return false;
	for (long i = 0; i < stubs; i++)
		if (!add(names, &names->stubs[i]))
			return false;
	return true;
}

static const asymbol *symbol_of(const arelent *relocation)
{
	const asymbol *symbol =
		relocation->sym_ptr_ptr ? *relocation->sym_ptr_ptr : NULL;

	return symbol && !bfd_is_abs_section(symbol->section) ? symbol : NULL;
}

static bool read_slots(struct pp_names *names)
{
	long size = bfd_get_dynamic_reloc_upper_bound(names->object);
	if (size <= 0 || !names->dynamic)
		return true;

	OP_AUTO(free) arelent **all = malloc(size);
	if (!all)
		return false;

	long count = bfd_canonicalize_dynamic_reloc(names->object, all,
						    names->dynamic);
	for (long i = 0; i < count; i++)
		if (symbol_of(all[i]) && !op_vec_push(&names->slots, all[i]))
			return false;
	return true;
}

struct op_error *pp_names_read(struct pp_names *names)
{
	if (!read_symbols(names) || !read_slots(names))
		return op_error_nomem();
	op_vec_sort(&names->sorted, by_place);
	op_vec_sort(&names->slots, by_address);
	return NULL;
}

/* The best of the nearest symbols at or below @address, or NULL. */
static const asymbol *symbol_below(const struct pp_names *names,
				   unsigned int space, uint64_t address)
{
	size_t low = 0, high = names->sorted.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (compare_place(names->sorted.at[middle], space, address) > 0)
			high = middle;
		else
			low = middle + 1;
	}

	const asymbol *symbol = low ? names->sorted.at[low - 1] : NULL;
	return symbol && space_of(symbol->section) == space ? symbol : NULL;
}

/* The first of @count relocations that lies in the @size bytes at @address. */
static const arelent *relocation_in(arelent *const *at, size_t count,
				    uint64_t address, uint64_t size)
{
	size_t low = 0, high = count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (at[middle]->address < address)
			low = middle + 1;
		else
			high = middle;
	}
	return low < count && at[low]->address - address < size ? at[low] :
								  NULL;
}

static bool in_section(const asection *section, uint64_t address)
{
	return address - section->vma < section->size;
}

static bool may_name(const struct pp_names *names, const asymbol *symbol,
		     uint64_t address)
{
	if (!symbol || names->nearest || !(symbol->section->flags & SEC_CODE))
		return symbol;
	if (symbol->flags & BSF_SYNTHETIC)
		return in_section(symbol->section, address);
	return address - bfd_asymbol_value(symbol) < OP_MAX(size_of(symbol), 1);
}

static void print_offset(FILE *out, uint64_t address, uint64_t base)
{
	if (address > base)
		fprintf(out, "+0x%" PRIx64, address - base);
	else if (address < base)
		fprintf(out, "-0x%" PRIx64, base - address);
}

static void print_name(FILE *out, const asymbol *symbol)
{
	const char *version = NULL;
	bool hidden = false;

	if (!(symbol->flags & (BSF_SECTION_SYM | BSF_SYNTHETIC)))
		version = bfd_get_symbol_version_string(
			symbol->the_bfd, (asymbol *)symbol, true, &hidden);
	op_print_text(out, symbol->name);
	if (version && *version) {
		fputs(hidden || bfd_is_und_section(symbol->section) ? "@" :
								      "@@",
		      out);
		op_print_text(out, version);
	}
}

/* Without a @symbol, by @section. */
static void print_from(FILE *out, const asymbol *symbol,
		       const asection *section, uint64_t address)
{
	if (symbol)
		print_name(out, symbol);
	else
		op_print_text(out, section->name);
	print_offset(out, address,
		     symbol ? bfd_asymbol_value(symbol) : section->vma);
}

void pp_names_print_within(const struct pp_names *names, FILE *out,
			   const asection *section, uint64_t address)
{
	const asymbol *symbol = symbol_below(names, space_of(section), address);
	bool fits = may_name(names, symbol, address) &&
		    in_section(section, bfd_asymbol_value(symbol));

	print_from(out, fits ? symbol : NULL, section, address);
}

void pp_names_print(const struct pp_names *names, FILE *out,
		    const asection *section, uint64_t address)
{
	const asymbol *symbol = symbol_below(names, space_of(section), address);
	const arelent *slot =
		relocation_in(names->slots.at, names->slots.count, address, 1);

	if (slot && (!symbol || bfd_asymbol_value(symbol) != address)) {
		symbol = symbol_of(slot);
		print_name(out, symbol);
		if (!bfd_is_und_section(symbol->section))
			print_offset(out, address, bfd_asymbol_value(symbol));
		return;
	}
	if (!may_name(names, symbol, address))
		symbol = NULL;
	if (!symbol && !relocatable(names->object))
		section =
			pp_object_section_at(names->object, address, SEC_ALLOC) ?:
				section;
	print_from(out, symbol, section, address);
}

static void read_fixups(struct pp_names *names, asection *section)
{
	long size = bfd_get_reloc_upper_bound(names->object, section);

	names->fixed = section;
	names->fixups.count = 0;
	if (size <= 0 ||
	    !op_vec_reserve(&names->fixups, size / sizeof(arelent *)))
		return;

	long count = bfd_canonicalize_reloc(names->object, section,
					    names->fixups.at, names->own);
	names->fixups.count = OP_MAX(count, 0);
	op_vec_sort(&names->fixups, by_address);
}

const arelent *pp_names_fixup(struct pp_names *names, asection *section,
			      uint64_t address, uint64_t size)
{
	if (!names->own || !relocatable(names->object))
		return NULL;
	if (names->fixed != section)
		read_fixups(names, section);

	const arelent *fixup = relocation_in(
		names->fixups.at, names->fixups.count, address, size);
	return fixup && fixup->howto && symbol_of(fixup) ? fixup : NULL;
}

void pp_names_print_fixup(const struct pp_names *names, FILE *out,
			  const arelent *fixup, uint64_t end)
{
	const asymbol *symbol = symbol_of(fixup);
	uint64_t target = bfd_asymbol_value(symbol) + fixup->addend;

	/* x86 counts from the end of the instruction, and the addend allows
	 * for that. */
	if (fixup->howto->pc_relative &&
	    bfd_get_arch(names->object) == bfd_arch_i386)
		target += end - fixup->address;
	fprintf(out, "%" PRIx64 " <", target);
	if (symbol->flags & BSF_SECTION_SYM)
		pp_names_print_within(names, out, symbol->section, target);
	else
		print_from(out, symbol, symbol->section, target);
	putc('>', out);
}

void pp_names_release(struct pp_names *names)
{
	op_vec_release(&names->sorted);
	op_vec_release(&names->slots);
	op_vec_release(&names->fixups);
	free(names->own);
	free(names->dynamic);
	free(names->of_debug);
	free(names->stubs);
}
