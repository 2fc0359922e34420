/* SPDX-License-Identifier: GPL-2.0-or-later */
/* An annotation: the samples that source and assembly listings are made of. */
#ifndef PP_ANNOTATE_ANNOTATE_H
#define PP_ANNOTATE_ANNOTATE_H

#include "pp/model/columns.h"
#include "pp/model/row.h"
#include "pp/model/view.h"
#include "pp/select/list.h"
#include "pp/select/query.h"

enum pp_annotate_format {
	PP_ANNOTATE_TEXT,
	PP_ANNOTATE_JSON,
	PP_ANNOTATE_CSV,
};

/** The command line. It owns its strings but for @argv. */
struct pp_annotate_request {
	struct pp_query query;
	struct pp_view view; /* the symbol filters, threshold and demangling */
	bool source, assembly;
	enum pp_annotate_format format;
	char *output_dir;
	struct op_strings search_dirs, base_dirs;
	struct op_strings include_files, exclude_files;
	struct op_strings objdump_params; /* an argument each */
	int argc;
	const char *const *argv;
};

struct pp_annotation {
	const struct pp_annotate_request *request;
	const struct pp_profile *profile;
	const struct pp_axis *axis; /* NULL unless the format is text */
	const struct op_warnings *warnings;
	struct pp_list *missing; /* the source files that were not found */
	bool colour;
	uint64_t *totals; /* of @symbols, by column */
	/*
	 * A row for each image and symbol that the symbol filters let through,
	 * whatever the application, hottest first. Its children are its sampled
	 * places, by address. The threshold is not applied.
	 */
	struct pp_rows symbols;
};

/** Make the symbols and totals of @annotation, whose profile is named. */
OP_MUST_CHECK struct op_error *
pp_annotation_build(struct pp_annotation *annotation);

/** The largest share, in percent, that @cells have of a column. */
double pp_annotation_share(const struct pp_annotation *annotation,
			   const struct pp_cells *cells);

/** Whether @cells reach the threshold in any column. */
bool pp_annotation_reaches(const struct pp_annotation *annotation,
			   const struct pp_cells *cells);

/** Negative if @a is hotter: in the first column, then in each later one. */
int pp_annotation_compare(const struct pp_cells *a, const struct pp_cells *b);

/** Add @more to @sum, whatever their columns. False without memory. */
OP_MUST_CHECK bool pp_annotation_add(struct pp_cells *sum,
				     const struct pp_cells *more);

void pp_annotation_release(struct pp_annotation *annotation);
OP_DEFINE_AUTO_VALUE(struct pp_annotation, pp_annotation_release)

void pp_annotate_request_release(struct pp_annotate_request *request);

#endif
