/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Annotated source for programs: a report whose details are lines. */
#include "pp/annotate/source.h"
#include "pp/format/format.h"

/* @rows has a row for each symbol of @annotation, in the same order. */
static bool add_details(struct pp_row *rows,
			const struct pp_annotation *annotation,
			const struct pp_source_shares *shares,
			const struct pp_source_text *text)
{
	op_vec_for_each(share, shares) {
		struct pp_row *row =
			&rows[share->symbol - annotation->symbols.at];
		struct pp_row detail = {
			.application = row->application,
			.image = row->image,
			.symbol = row->symbol,
			.place = share->first,
			.cells = share->cells,
			.source = pp_source_text_line(text, share->line),
		};

		if (!op_vec_push(&row->children, detail))
			return false;
	}
	return true;
}

/* The rows borrow their cells, and the details their text. */
struct draft {
	struct pp_rows rows;
	OP_VEC(struct pp_source_text) texts;
};

static void draft_release(struct draft *draft)
{
	op_vec_for_each(row, &draft->rows)
		op_vec_release(&row->children);
	op_vec_release(&draft->rows);
	op_vec_for_each(text, &draft->texts)
		pp_source_text_release(text);
	op_vec_release(&draft->texts);
}
OP_DEFINE_AUTO_VALUE(struct draft, draft_release)

static bool add_file(struct draft *draft,
		     const struct pp_annotation *annotation,
		     const struct pp_source_file *file)
{
	if (!op_vec_push(&draft->texts, (struct pp_source_text){ 0 }))
		return false;

	struct pp_source_text *text = &draft->texts.at[draft->texts.count - 1];
	pp_source_text_read(text, annotation, file->image, file->name);
	return add_details(draft->rows.at, annotation, &file->shares, text);
}

static bool fill(struct draft *draft, const struct pp_annotation *annotation,
		 const struct pp_source_files *files)
{
	op_vec_for_each(symbol, &annotation->symbols) {
		struct pp_row row = *symbol;

		row.children = (struct pp_rows){ 0 };
		if (!op_vec_push(&draft->rows, row))
			return false;
	}
	if (!draft->rows.at)
		return true;
	op_vec_for_each(file, &files->shown)
		if (!add_file(draft, annotation, *file))
			return false;
	return annotation->request->include_files.count ||
	       add_details(draft->rows.at, annotation, &files->lineless,
			   &(struct pp_source_text){ 0 });
}

static void drop_bare_rows(struct pp_rows *rows)
{
	size_t kept = 0;

	op_vec_for_each(row, rows)
		if (row->children.count)
			rows->at[kept++] = *row;
	rows->count = kept;
}

struct op_error *pp_source_write_report(FILE *out,
					const struct pp_annotation *annotation,
					const struct pp_source_files *files)
{
	const struct pp_annotate_request *request = annotation->request;
	OP_AUTO(draft_release) struct draft draft = { 0 };
	if (!fill(&draft, annotation, files))
		return op_error_nomem();
	drop_bare_rows(&draft.rows);

	struct pp_view view = request->view;
	view.symbols = view.details = view.lines = view.source = true;

	struct pp_report report = { .profile = annotation->profile,
				    .view = &view,
				    .totals = annotation->totals,
				    .rows = draft.rows };
	const struct pp_format *format = request->format == PP_ANNOTATE_JSON ?
						 &pp_format_json :
						 &pp_format_csv;
	return format->write(out, &report);
}
