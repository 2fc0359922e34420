/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Annotated assembly, in each of its forms. The caller looks for write errors.
 */
#ifndef PP_ANNOTATE_ASSEMBLY_H
#define PP_ANNOTATE_ASSEMBLY_H

#include "pp/annotate/assembly_model.h"

/**
 * Write the form that the request asks for. An image that cannot be
 * disassembled is a warning, or the error if no other can.
 */
OP_MUST_CHECK struct op_error *
pp_annotate_assembly(FILE *out, const struct pp_annotation *annotation);

/** The listing in objdump's layout; with @source, the lines go between. */
OP_MUST_CHECK struct op_error *
pp_assembly_print(FILE *out, const struct pp_annotation *annotation,
		  const struct pp_assembly *assembly, bool source);

#endif
