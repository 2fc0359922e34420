/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Annotated source, in each of its forms. The caller looks for write errors. */
#ifndef PP_ANNOTATE_SOURCE_H
#define PP_ANNOTATE_SOURCE_H

#include "pp/annotate/source_files.h"
#include "pp/annotate/source_text.h"

/** Write the form that the request asks for. */
OP_MUST_CHECK struct op_error *
pp_annotate_source(FILE *out, const struct pp_annotation *annotation);

/** What begins the comment with a file's total; its name follows. */
#define PP_SOURCE_TOTAL_MARK "/* \n * Total samples for file : \""

/** The comment with the total of @file. */
void pp_source_print_total(FILE *out, const struct pp_annotation *annotation,
			   const struct pp_source_file *file);

/** The lines of @text; if it was not found, only the totals of the symbols. */
OP_MUST_CHECK struct op_error *
pp_source_print_lines(FILE *out, const struct pp_annotation *annotation,
		      const struct pp_source_file *file,
		      const struct pp_source_text *text);

/** A listing of each file, below the request's output directory. */
OP_MUST_CHECK struct op_error *
pp_source_write_tree(const struct pp_annotation *annotation,
		     const struct pp_source_files *files);

/** JSON or CSV, as the request asks. */
OP_MUST_CHECK struct op_error *
pp_source_write_report(FILE *out, const struct pp_annotation *annotation,
		       const struct pp_source_files *files);

#endif
