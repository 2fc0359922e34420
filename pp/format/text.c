/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The classic layouts: the summary, and the table of symbols. */
#include <inttypes.h>
#include <string.h>

#include "libutil/text.h"
#include "pp/format/classic.h"
#include "pp/format/fields.h"
#include "pp/format/format.h"

#define SUMMARY_NAME_WIDTH 17

static void print_column_name(FILE *out, const struct pp_axis *axis,
			      const struct pp_column *column)
{
	char value[PP_LABEL_SIZE], name[2 * PP_LABEL_SIZE];
	int length = snprintf(name, sizeof(name), "%s%s%s",
			      axis->legend ? axis->tag : "",
			      axis->legend ? ":" : "",
			      pp_axis_value(axis, column, value));

	if (length > SUMMARY_NAME_WIDTH)
		memcpy(name + SUMMARY_NAME_WIDTH - 3, "...", sizeof("..."));
	else
		fprintf(out, "%*s", SUMMARY_NAME_WIDTH - length, "");
	op_print_text(out, name);
	fputc('|', out);
}

static void print_summary_titles(FILE *out, const struct pp_report *report,
				 const char *indent)
{
	static const char *const lines[] = { NULL, "  samples|      %|",
					     "------------------" };

	for (size_t i = 0; i < OP_COUNT(lines); i++) {
		fputs(indent, out);
		op_vec_for_each(column, &report->profile->columns) {
			if (lines[i])
				fputs(lines[i], out);
			else
				print_column_name(out, report->axis, *column);
		}
		fputc('\n', out);
	}
}

/* Percentages are of @parent, or without one, of the column. */
static void print_summary_row(FILE *out, const struct pp_report *report,
			      const struct pp_row *row,
			      const struct pp_row *parent)
{
	char buffer[PP_LABEL_SIZE];

	op_vec_for_each(column, &report->profile->columns) {
		size_t i = (*column)->index;
		uint64_t count = pp_cells_get(&row->cells, i);
		uint64_t whole = parent ? pp_cells_get(&parent->cells, i) :
					  (*column)->total;

		fprintf(out, "%9" PRIu64 " %s ", count,
			pp_classic_percent(count, whole, buffer));
	}
	op_print_text(out,
		      pp_image_name(row->image, report->view->long_filenames));
	fputc('\n', out);
}

static void print_summary(FILE *out, const struct pp_report *report)
{
	bool titles = !report->view->no_header;

	if (titles)
		print_summary_titles(out, report, "");
	op_vec_for_each(row, &report->rows) {
		print_summary_row(out, report, row, NULL);
		if (titles && row->children.count)
			print_summary_titles(out, report, "\t");
		op_vec_for_each(child, &row->children) {
			fputc('\t', out);
			print_summary_row(out, report, child, row);
		}
	}
}

/* Fields @start to @end: their values, or for a cursor with no row, titles. */
static void print_fields(FILE *out, const struct pp_fields *fields,
			 size_t start, size_t end, struct pp_cursor *cursor)
{
	for (size_t i = start; i < end; i++) {
		const struct pp_field *field = fields->at[i];
		size_t length = op_print_text(
			out, cursor->row ? field->text(cursor) : field->title);

		if (i + 1 == fields->count)
			return;
		do
			putc_unlocked(' ', out);
		while (++length < field->width);
	}
}

/* With no @row, the titles. */
static void print_symbol_row(FILE *out, const struct pp_report *report,
			     const struct pp_fields *fields,
			     const struct pp_row *row)
{
	struct pp_cursor cursor = { .view = report->view, .row = row };

	print_fields(out, fields, 0, fields->repeat_start, &cursor);
	op_vec_for_each(column, &report->profile->columns) {
		cursor.count =
			row ? pp_cells_get(&row->cells, (*column)->index) : 0;
		cursor.total = (*column)->total;
		print_fields(out, fields, fields->repeat_start,
			     fields->repeat_end, &cursor);
	}
	print_fields(out, fields, fields->repeat_end, fields->count, &cursor);
	fputc('\n', out);
}

static void print_symbols(FILE *out, const struct pp_report *report)
{
	struct pp_fields fields = pp_fields_of(report);

	if (!report->view->no_header)
		print_symbol_row(out, report, &fields, NULL);
	op_vec_for_each(row, &report->rows)
		print_symbol_row(out, report, &fields, row);
}

static struct op_error *write_text(FILE *out, const struct pp_report *report)
{
	if (!report->view->no_header)
		pp_classic_preamble(out, report->profile, report->axis);
	if (report->view->symbols)
		print_symbols(out, report);
	else
		print_summary(out, report);
	return NULL;
}

const struct pp_format pp_format_text = {
	.name = "text",
	.needs_axis = true,
	.write = write_text,
};
