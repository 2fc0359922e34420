/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Names for the addresses in instructions, written as objdump writes them. */
#ifndef PP_SYMBOLS_DISASSEMBLE_NAMES_H
#define PP_SYMBOLS_DISASSEMBLE_NAMES_H

#include "pp/symbols/object.h"

struct pp_names {
	bfd *object;
	bfd *debug; /* has the symbols if @object is stripped; may be NULL */
	/*
	 * Take the nearest symbol below an address, as objdump does. Otherwise
	 * a function names only what lies within it.
	 */
	bool nearest;

	asymbol **own, **dynamic, **of_debug, *stubs;
	OP_VEC(asymbol *) sorted;
	OP_VEC(arelent *) slots; /* the dynamic relocations that have a name */
	OP_VEC(arelent *) fixups; /* the relocations of @fixed */
	asection *fixed;
};

/** Read the symbols of @names->object. An unsound table costs only names. */
OP_MUST_CHECK struct op_error *pp_names_read(struct pp_names *names);

/** Write "NAME+0xOFFSET" for @address, which code in @section refers to. */
void pp_names_print(const struct pp_names *names, FILE *out,
		    const asection *section, uint64_t address);

/** The same, but only a symbol of @section itself will do. */
void pp_names_print_within(const struct pp_names *names, FILE *out,
			   const asection *section, uint64_t address);

/** In a module, the first relocation of these bytes of @section; or NULL. */
const arelent *pp_names_fixup(struct pp_names *names, asection *section,
			      uint64_t address, uint64_t size);

/** Write "ADDRESS <NAME>" for @fixup, whose instruction ends at @end. */
void pp_names_print_fixup(const struct pp_names *names, FILE *out,
			  const arelent *fixup, uint64_t end);

/** Release all but the files. */
void pp_names_release(struct pp_names *names);
OP_DEFINE_AUTO_VALUE(struct pp_names, pp_names_release)

#endif
