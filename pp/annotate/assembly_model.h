/* SPDX-License-Identifier: GPL-2.0-or-later */
/* An annotation's symbols as instructions with counts. */
#ifndef PP_ANNOTATE_ASSEMBLY_MODEL_H
#define PP_ANNOTATE_ASSEMBLY_MODEL_H

#include "pp/annotate/annotate.h"
#include "pp/symbols/disassemble.h"

struct pp_assembly {
	/* By their hottest symbol; of a classic session, by path. */
	OP_VEC(struct pp_disassembly) images;
	/*
	 * A row for each code of each image, in that order. It has a child for
	 * each instruction, and their cells add up to its own.
	 */
	struct pp_rows rows;
	OP_VEC(struct pp_image) located; /* hold the locations' file names */
};

/**
 * Fill the empty @assembly with the symbols that reach the threshold; release
 * it whatever the result. An image that cannot be read has its problem set, and
 * only its sampled places as instructions.
 */
OP_MUST_CHECK struct op_error *
pp_assembly_build(struct pp_assembly *assembly,
		  const struct pp_annotation *annotation,
		  const struct pp_disassembler *how);

/** Give each instruction its location. */
OP_MUST_CHECK struct op_error *
pp_assembly_locate(struct pp_assembly *assembly,
		   const struct pp_search *search);

void pp_assembly_release(struct pp_assembly *assembly);
OP_DEFINE_AUTO_VALUE(struct pp_assembly, pp_assembly_release)

#endif
