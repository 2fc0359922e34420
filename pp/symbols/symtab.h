/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The symbol tables of an ELF file, through libelf. */
#ifndef PP_SYMBOLS_SYMTAB_H
#define PP_SYMBOLS_SYMTAB_H

#include <gelf.h>

#include "pp/symbols/cover.h"

OP_DEFINE_AUTO(Elf, elf_end)

/** The first section of @type, or NULL. */
Elf_Scn *pp_elf_section_of_type(Elf *elf, GElf_Word type);

/** The name of @section, whose header goes to @header; "" if it is unsound. */
const char *pp_elf_section_name(Elf *elf, Elf_Scn *section, GElf_Shdr *header);

/** Whether linkers put their stubs in the section called @name. */
bool pp_is_plt_section(const char *name);

/**
 * Offer the functions of @elf's .symtab, or without one, of its .dynsym, each
 * without its version. The error does not name the file.
 */
OP_MUST_CHECK struct op_error *pp_symtab_offer(Elf *elf,
					       struct pp_cover *cover);

#endif
