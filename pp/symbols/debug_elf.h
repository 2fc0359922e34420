/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The sections that hold DWARF, in the forms that libdw can read. */
#ifndef PP_SYMBOLS_DEBUG_ELF_H
#define PP_SYMBOLS_DEBUG_ELF_H

#include <elfutils/libdw.h>
#include <stdbool.h>

#include "pp/symbols/symtab.h"

struct pp_section {
	const char *name;
	const uint8_t *bytes;
	size_t size;
};

/** A file, or a set of sections, that is open in libdw. All zero is closed. */
struct pp_debug_elf {
	Elf *elf;
	Dwarf *dwarf; /* NULL in a file that has neither entries nor lines */
	char *names; /* of the sections of a set */
};

/**
 * A new descriptor in *@ret for the ELF file @fd, or for a copy of it if it has
 * sections in zstd, which libelf reads only from 0.189 on.
 */
OP_MUST_CHECK struct op_error *pp_debug_elf_unpack(int fd, int *ret);

/** Read @fd, which stays the caller's. Close @ret whatever the result. */
OP_MUST_CHECK struct op_error *pp_debug_elf_open(int fd,
						 struct pp_debug_elf *ret);

/**
 * Present @count @sections, whose bytes outlive @ret, as one file for the
 * machine of @like. Close @ret whatever the result.
 */
OP_MUST_CHECK bool pp_debug_elf_compose(Elf *like,
					const struct pp_section *sections,
					size_t count, struct pp_debug_elf *ret);

void pp_debug_elf_close(struct pp_debug_elf *file);
OP_DEFINE_AUTO_VALUE(struct pp_debug_elf, pp_debug_elf_close)

/** The section @name, whose header goes in @header; or NULL. */
Elf_Scn *pp_debug_elf_find(Elf *elf, const char *name, GElf_Shdr *header);

/** Its contents, uncompressed; empty if there are none. */
struct pp_section pp_debug_elf_section(Elf *elf, const char *name);

#endif
