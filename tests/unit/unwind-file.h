/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The smallest ELF file with call-frame information. */
#ifndef TESTS_UNIT_UNWIND_FILE_H
#define TESTS_UNIT_UNWIND_FILE_H

#include <dwarf.h>
#include <stddef.h>

#include "daemon/unwind/machine.h"

#define CODE 0x1000 /* the one function, of CODE_SIZE bytes */
#define CODE_SIZE 0x100
#define INSIDE (CODE + 0x10)

/* It has no section headers, and is loaded at address 0. */
struct file {
	Elf64_Ehdr header;
	Elf64_Phdr load, eh_frame;
	uint8_t hints[4];
	uint32_t first_entry;
	struct {
		uint32_t length, id;
		uint8_t body[16];
	} cie;
	struct {
		uint32_t length, cie;
		uint64_t start, size;
		uint8_t program[32];
	} fde;
};

/* The CIE describes a frame of two words, the upper being the return address.
 */
static const struct file sound_file = {
	.header = { { ELFMAG0, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB, 1 },
		    ET_DYN,
		    OPD_MACHINE,
		    EV_CURRENT,
		    .e_phoff = offsetof(struct file, load),
		    .e_phentsize = sizeof(Elf64_Phdr),
		    .e_phnum = 2 },
	.load = { PT_LOAD, PF_X, .p_filesz = CODE + CODE_SIZE },
	.eh_frame = { PT_GNU_EH_FRAME,
		      .p_offset = offsetof(struct file, hints) },
	.hints = { 1, DW_EH_PE_udata4 },
	.first_entry = offsetof(struct file, cie),
	.cie = { sizeof(sound_file.cie) - 4,
		 0,
		 { 1, 0, 1, 0x78, OPD_RA, DW_CFA_def_cfa, OPD_SP, 16,
		   DW_CFA_offset | OPD_RA, 1 } },
	.fde = { sizeof(sound_file.fde) - 4,
		 sizeof(sound_file.cie) + 4,
		 CODE,
		 CODE_SIZE,
		 { DW_CFA_nop } },
};

#define CFA_IS(...)                                                    \
	DW_CFA_def_cfa_expression, sizeof((uint8_t[]){ __VA_ARGS__ }), \
		__VA_ARGS__

#endif
