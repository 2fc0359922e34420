/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The worker's side of disassemble.h, and what it answers. */
#ifndef PP_SYMBOLS_DISASSEMBLE_WORKER_H
#define PP_SYMBOLS_DISASSEMBLE_WORKER_H

#include "pp/symbols/disassemble.h"
#include "pp/symbols/disassemble_names.h"

enum pp_piece_kind {
	PP_PIECE_FILE,
	PP_PIECE_FORMAT, /* its size is the digits of an address */
	PP_PIECE_CODE, /* begins the next code; the text is its section */
	PP_PIECE_LABEL,
	PP_PIECE_REMARKS,
	PP_PIECE_INSTRUCTION,
	PP_PIECE_REMEDY, /* of the problem that follows */
	PP_PIECE_PROBLEM, /* its size is the error's code */
	PP_PIECE_END,
};

/** An answer is a series of these, each followed by a text and a NUL. */
struct pp_piece {
	uint64_t kind, offset, address, size;
};

/** The caller writes the text and the NUL. */
static inline void pp_piece_begin(FILE *out, struct pp_piece piece)
{
	fwrite(&piece, sizeof(piece), 1, out);
}

static inline void pp_piece_put(FILE *out, struct pp_piece piece,
				const char *text)
{
	pp_piece_begin(out, piece);
	fputs(text, out);
	putc('\0', out);
}

static inline void pp_piece_put_text(FILE *out, enum pp_piece_kind kind,
				     const char *text)
{
	pp_piece_put(out, (struct pp_piece){ .kind = kind }, text);
}

/** Bytes of one section that begin with an instruction. */
struct pp_stretch {
	asection *section;
	uint64_t offset, address, size;
	const struct pp_symbol *symbol; /* if they are all of one; else NULL */
};

struct pp_decoding {
	const struct pp_disassembler *how;
	struct pp_names names;
	FILE *out;
};

/** Answer with the instructions that begin in @stretch. */
typedef struct op_error *pp_decoder(struct pp_decoding *decoding,
				    const struct pp_stretch *stretch);

pp_decoder pp_decode_with_libopcodes, pp_decode_with_objdump;

/** Write the whole answer for @work. */
void pp_disassemble_image(const struct pp_disassembler *how,
			  const struct pp_disassembly *work, FILE *out);

#endif
