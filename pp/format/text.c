/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The classic layouts: the summary, and the table of symbols with what is
 * nested in it. */
#include <string.h>

#include "libutil/text.h"
#include "pp/format/classic.h"
#include "pp/format/fields.h"
#include "pp/format/format.h"

#define SUMMARY_NAME_WIDTH 17
#define COUNT_WIDTH 9
#define RULE_WIDTH 79

static void print_column_name(FILE *out, const struct pp_report *report,
			      const struct pp_column *column)
{
	const struct pp_axis *axis = report->axis;
	char value[PP_LABEL_SIZE], name[2 * PP_LABEL_SIZE];
	int length = snprintf(name, sizeof(name), "%s%s%s",
			      axis->legend ? axis->tag : "",
			      axis->legend ? ":" : "",
			      pp_axis_value(axis, column, value));

	fprintf(out, "%*s", pp_classic_excess(report->profile, column), "");
	if (length > SUMMARY_NAME_WIDTH)
		memcpy(name + SUMMARY_NAME_WIDTH - 3, "...", sizeof("..."));
	else
		fprintf(out, "%*s", SUMMARY_NAME_WIDTH - length, "");
	op_print_text(out, name);
	fputc('|', out);
}

static void print_column_unit(FILE *out, const struct pp_report *report,
			      const struct pp_column *column)
{
	fprintf(out, "%*s|      %%|",
		COUNT_WIDTH + pp_classic_excess(report->profile, column),
		pp_classic_unit(report->profile, column));
}

static void print_column_rule(FILE *out, const struct pp_report *report,
			      const struct pp_column *column)
{
	for (int i = pp_classic_excess(report->profile, column);
	     i >= -SUMMARY_NAME_WIDTH; i--)
		fputc('-', out);
}

static void print_summary_titles(FILE *out, const struct pp_report *report,
				 const char *indent)
{
	static void (*const lines[])(FILE *, const struct pp_report *,
				     const struct pp_column *) = {
		print_column_name, print_column_unit, print_column_rule
	};

	for (size_t i = 0; i < OP_COUNT(lines); i++) {
		fputs(indent, out);
		op_vec_for_each(column, &report->profile->columns)
			lines[i](out, report, *column);
		fputc('\n', out);
	}
}

/* Percentages are of @parent, or without one, of the column. */
static void print_summary_row(FILE *out, const struct pp_report *report,
			      const struct pp_row *row,
			      const struct pp_row *parent)
{
	char number[PP_LABEL_SIZE], buffer[PP_LABEL_SIZE];

	op_vec_for_each(column, &report->profile->columns) {
		size_t i = (*column)->index;
		uint64_t count = pp_cells_get(&row->cells, i);
		uint64_t whole = parent ? pp_cells_get(&parent->cells, i) :
					  (*column)->total;

		fprintf(out, "%*s %s ",
			COUNT_WIDTH +
				pp_classic_excess(report->profile, *column),
			pp_classic_count(report->profile, *column, count,
					 number),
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
		if (pp_report_by(report))
			continue;
		if (titles && row->children.count)
			print_summary_titles(out, report, "\t");
		op_vec_for_each(child, &row->children) {
			fputc('\t', out);
			print_summary_row(out, report, child,
					  report->view->global_percent ? NULL :
									 row);
		}
	}
}

struct table {
	FILE *out;
	struct pp_fields fields;
	struct pp_series top;
	uint64_t *nested; /* room for the totals and the running totals of a
			     list */
};

/* Details, callers or callees: shares of @sum, or of the grand total. */
static void print_nested(const struct table *table, const struct pp_rows *rows,
			 const struct pp_cells *sum)
{
	const struct pp_report *report = table->fields.report;
	size_t columns = report->profile->columns.count;
	uint64_t *sums = table->nested;
	struct pp_series series = { report->view->global_percent ?
					    report->totals :
					    sums,
				    sums + columns };

	if (!rows->count)
		return;
	memset(sums, 0, 2 * columns * sizeof(*sums));
	op_vec_for_each(cell, sum)
		sums[cell->column] = cell->count;
	op_vec_for_each(row, rows) {
		fputs("  ", table->out);
		pp_fields_print_row(table->out, &table->fields, row, &series);
		fputs(row->self ? " [self]\n" : "\n", table->out);
	}
}

static void print_rule(const struct table *table)
{
	if (!table->fields.report->view->callgraph)
		return;
	for (int i = 0; i < RULE_WIDTH; i++)
		fputc('-', table->out);
	fputc('\n', table->out);
}

static void print_block(const struct table *table, const struct pp_row *row)
{
	print_nested(table, &row->callers, &row->callers_sum);
	pp_fields_print_row(table->out, &table->fields, row, &table->top);
	fputc('\n', table->out);
	print_nested(table, &row->children, &row->cells);
	print_nested(table, &row->callees, &row->callees_sum);
	print_rule(table);
}

static struct op_error *print_symbols(FILE *out, const struct pp_report *report)
{
	size_t columns = report->profile->columns.count;
	OP_AUTO(free) uint64_t *running = calloc(columns, sizeof(*running));
	OP_AUTO(free) uint64_t *nested = calloc(columns, 2 * sizeof(*nested));
	struct table table = {
		out, pp_fields_of(report), { report->totals, running }, nested
	};

	if (!running || !nested)
		return op_error_nomem();
	if (!report->view->no_header) {
		pp_fields_print_titles(out, &table.fields);
		fputc('\n', out);
	}
	print_rule(&table);
	for (size_t i = 0; i < report->rows.count && !ferror(out); i++)
		print_block(&table, &report->rows.at[i]);
	return NULL;
}

static struct op_error *write_text(FILE *out, const struct pp_report *report)
{
	if (!report->view->no_header && report->view->screen_columns)
		pp_classic_heading(out, report->profile, report->axis);
	else if (!report->view->no_header)
		pp_classic_preamble(out, report->profile, report->axis);
	if (!report->view->no_header && report->baseline)
		pp_classic_sessions(out, report->baseline, true);
	if (report->view->symbols)
		return print_symbols(out, report);
	print_summary(out, report);
	return NULL;
}

const struct pp_format pp_format_text = {
	.name = "text",
	.compares = true,
	.needs_axis = true,
	.write = write_text,
};
