/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/annotate/source.h"

#include <inttypes.h>

#include "pp/annotate/listing.h"
#include "pp/select/list.h"

#define NO_SOURCE "there is no source to annotate"
#define NO_LINES_REMEDY \
	"build with -g or install the debug package, or use --assembly"

/* NULL if every sample has a file, or naming has said why not. */
static struct op_error *explain_lineless(const struct pp_source_files *files)
{
	OP_AUTO(pp_list_release) struct pp_list images = { 0 };
	uint64_t count = 0;

	op_vec_for_each(share, &files->lineless) {
		if (share->symbol->image->lineless)
			continue;
		pp_list_add(&images, share->symbol->image->record->path);
		op_vec_for_each(cell, &share->cells)
			count = op_add_saturating(count, cell->count);
	}
	if (!count)
		return NULL;
	return op_error_new(0, NO_LINES_REMEDY,
			    "%" PRIu64 " %s no source line, in %s", count,
			    count == 1 ? "sample has" : "samples have",
			    pp_list_text(&images));
}

static struct op_error *print_all(FILE *out,
				  const struct pp_annotation *annotation,
				  const struct pp_source_files *files)
{
	OP_TRY(pp_listing_opening(out, annotation));
	op_vec_for_each(file, &files->shown) {
		OP_AUTO(pp_source_text_release)
		struct pp_source_text text = { 0 };

		/* Keep warnings in their place; stop once the reader has left.
		 */
		if (fflush(out) != 0)
			break;
		pp_source_text_read(&text, annotation, (*file)->image,
				    (*file)->name);
		pp_source_print_total(out, annotation, *file);
		OP_TRY(pp_source_print_lines(out, annotation, *file, &text));
	}
	return NULL;
}

struct op_error *pp_annotate_source(FILE *out,
				    const struct pp_annotation *annotation)
{
	OP_AUTO(pp_source_files_release) struct pp_source_files files = { 0 };
	OP_TRY(pp_source_files_build(&files, annotation));

	struct op_error *lineless = explain_lineless(&files);
	if (!files.all.count)
		return op_error_wrap(lineless, NO_SOURCE) ?:
			       op_error_new(0, "use --assembly", NO_SOURCE);
	op_warn(annotation->warnings, lineless);
	if (!files.shown.count)
		op_warn(annotation->warnings,
			op_error_new(
				0, "'opreport -lgf' shows the files",
				"no source file passes --threshold, --include-file and --exclude-file"));
	if (annotation->request->format != PP_ANNOTATE_TEXT)
		return pp_source_write_report(out, annotation, &files);
	if (annotation->request->output_dir)
		return pp_source_write_tree(annotation, &files);
	return print_all(out, annotation, &files);
}
