/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The instructions of sampled functions, each image in a worker process. */
#ifndef PP_SYMBOLS_DISASSEMBLE_H
#define PP_SYMBOLS_DISASSEMBLE_H

#include "pp/symbols/locate.h"

struct pp_instruction {
	struct pp_place place; /* only its offset and address are set */
	uint64_t size;
	/* Printable, but for tabs. NULL if the bytes could not be had. */
	const char *text;
	/* The lines that objdump wrote before it, each with its newline. */
	const char *remarks;
};

/** One symbol's code. Its texts live as long as its disassembly. */
struct pp_code {
	/* Without a size, only the code around the places is read. */
	const struct pp_symbol *symbol;
	OP_VEC(const struct pp_place *) places; /* by offset; at least one */

	/* The results. Each place lies in an instruction. */
	const char *section, *label; /* NULL if the bytes could not be had */
	const char *last_remarks; /* those after the last instruction */
	OP_VEC(struct pp_instruction) instructions; /* by offset */
};

/** The work on one image. */
struct pp_disassembly {
	struct pp_image *image; /* named */
	OP_VEC(struct pp_code) codes;

	/* The results. */
	const char *file, *format; /* NULL if no file was read */
	unsigned int address_digits;
	struct op_error *problem; /* why some of its code is missing */
	char *strings;
};

struct pp_disassembler {
	const struct pp_search *search;
	/* Options for objdump. It is run only if one is not -M. */
	const struct op_strings *objdump_params;
	bool objdump_source; /* if it is run, it adds the source */
	bool hex; /* a symbol is one instruction: its bytes in hexadecimal */
};

bool pp_disassembler_runs_objdump(const struct pp_disassembler *how);

/** Set the results of each of the @count items of @all. */
OP_MUST_CHECK struct op_error *pp_disassemble(const struct pp_disassembler *how,
					      struct pp_disassembly *all,
					      size_t count);

/** The instruction that holds @offset, or NULL. */
struct pp_instruction *pp_code_find(const struct pp_code *code,
				    uint64_t offset);

void pp_disassembly_release(struct pp_disassembly *disassembly);

#endif
