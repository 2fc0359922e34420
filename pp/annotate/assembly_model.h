/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A report's symbols as instructions with counts. Every format prints this. */
#ifndef PP_ANNOTATE_ASSEMBLY_MODEL_H
#define PP_ANNOTATE_ASSEMBLY_MODEL_H

#include "pp/model/report.h"
#include "pp/symbols/disassemble.h"

/** One symbol. Its instructions' cells add up to its row's. */
struct pp_listing {
	const struct pp_row *row;
	const struct pp_disassembly *origin; /* its image's */
	const struct pp_code *code;
	struct pp_cells *cells; /* one for each instruction of @code */
};

struct pp_assembly {
	/* By image; images and their symbols in the order of the report. */
	OP_VEC(struct pp_listing) listings;
	OP_VEC(struct pp_disassembly) images;
	OP_VEC(struct pp_image) located; /* hold the locations' file names */
};

/**
 * Disassemble the rows of @report, which has details, one row for each symbol,
 * and outlives @assembly. An image that cannot be read has its problem set.
 */
OP_MUST_CHECK struct op_error *
pp_assembly_build(struct pp_assembly *assembly, const struct pp_report *report,
		  const struct pp_disassembler *how);

/** Give each instruction its location. */
OP_MUST_CHECK struct op_error *
pp_assembly_locate(struct pp_assembly *assembly,
		   const struct pp_search *search);

void pp_assembly_release(struct pp_assembly *assembly);
OP_DEFINE_AUTO_VALUE(struct pp_assembly, pp_assembly_release)

#endif
