/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A report as one table, with a record for each row in each column. Every
 * report has the same fields, but for those of time; doc/oprofile-reports.5 is
 * the contract.
 */
#include "pp/format/csv_writer.h"
#include "pp/format/facts.h"
#include "pp/format/format.h"

/* A line for each function that writes them. New ones go at the end. */
#define TITLES                                                                      \
	"kind,row,parent,"                                                          \
	"application,image,image_kind,symbol,mangled,address,size,file,line,"       \
	"samples,percent,total,"                                                    \
	"event,event_count,unit_mask,period,unit,tgid,tid,cpu,"                     \
	"presence,baseline_samples,baseline_percent,baseline_total,change_percent," \
	"instruction,source,inlined,"                                               \
	"depth,total_samples,total_percent"
#define TIME_TITLES ",waits_in,seconds,total_seconds,baseline_seconds"
#define DIFFERENCE_FIELDS 5
#define TREE_FIELDS 3

struct table {
	struct pp_csv csv;
	const struct pp_report *report;
	uint64_t rows; /* so far, and so the number of the latest */
};

static void write_facts(struct pp_csv *csv, const struct pp_facts *facts)
{
	pp_csv_text(csv, facts->application);
	pp_csv_text(csv, facts->image);
	pp_csv_text(csv, facts->image_kind);
	pp_csv_text(csv, facts->symbol);
	pp_csv_text(csv, facts->mangled);
	if (facts->has_address)
		pp_csv_address(csv, facts->address);
	else
		pp_csv_empty(csv);
	pp_csv_number_unless(csv, facts->size, 0);
	pp_csv_text(csv, facts->location.file);
	pp_csv_number_unless(csv, facts->location.line, 0);
}

static void write_share(struct pp_csv *csv, uint64_t samples, uint64_t total)
{
	pp_csv_number(csv, samples);
	pp_csv_real(csv, pp_percent(samples, total));
	pp_csv_number(csv, total);
}

static void write_column(struct pp_csv *csv, const struct pp_column *column)
{
	pp_csv_text(csv, column->event->name);
	pp_csv_number_unless(csv, column->event->count, 0);
	pp_csv_number_unless(csv, column->unit_mask, PP_ALL);
	pp_csv_number_unless(csv, column->period, 0);
	pp_csv_text(csv, pp_column_unit(column));
	pp_csv_number_unless(csv, column->tgid, PP_ALL);
	pp_csv_number_unless(csv, column->tid, PP_ALL);
	pp_csv_number_unless(csv, column->cpu, PP_ALL);
}

static void write_difference(struct pp_csv *csv, const char *presence,
			     const struct pp_measure *measure)
{
	if (!presence) {
		for (int i = 0; i < DIFFERENCE_FIELDS; i++)
			pp_csv_empty(csv);
		return;
	}
	pp_csv_text(csv, presence);
	write_share(csv, measure->baseline_samples, measure->baseline_total);
	pp_csv_real(csv, measure->change);
}

static void write_node(struct pp_csv *csv, const struct pp_row *row,
		       const struct pp_measure *measure)
{
	if (!row->node) {
		for (int i = 0; i < TREE_FIELDS; i++)
			pp_csv_empty(csv);
		return;
	}
	pp_csv_number(csv, row->depth);
	pp_csv_number(csv, measure->with_callees);
	pp_csv_real(csv, pp_percent(measure->with_callees, measure->total));
}

static bool has_time_fields(const struct pp_report *report)
{
	return report->profile->in_time || report->profile->waits.calls.count;
}

static void write_seconds(struct pp_csv *csv, const struct pp_report *report,
			  size_t index, const struct pp_measure *measure)
{
	const struct pp_column *column = report->profile->columns.at[index];
	const bool known[] = { true, report->view->tree, report->baseline };
	const uint64_t counts[] = { measure->samples, measure->with_callees,
				    measure->baseline_samples };

	for (size_t i = 0; i < OP_COUNT(counts); i++) {
		if (report->profile->in_time && known[i])
			pp_csv_real(csv, pp_column_seconds(column, counts[i]));
		else
			pp_csv_empty(csv);
	}
}

/* A row with no samples at all has a record too, in the first column. */
static void write_row(struct table *table, const char *kind, uint64_t parent,
		      const struct pp_row *row)
{
	const struct pp_report *report = table->report;
	struct pp_facts facts = pp_facts_of(report, row);
	struct pp_csv *csv = &table->csv;
	size_t first = pp_row_next_column(row, 0);

	table->rows++;
	for (size_t column = first == PP_NO_COLUMN ? 0 : first;
	     column != PP_NO_COLUMN;
	     column = pp_row_next_column(row, column + 1)) {
		struct pp_measure measure = pp_measure_of(report, row, column);

		pp_csv_text(csv, row->self ? "self" : kind);
		pp_csv_number(csv, table->rows);
		pp_csv_number_unless(csv, parent, 0);
		write_facts(csv, &facts);
		write_share(csv, measure.samples, measure.total);
		write_column(csv, report->profile->columns.at[column]);
		write_difference(csv, facts.presence, &measure);
		pp_csv_text(csv, row->instruction);
		pp_csv_text(csv, row->source);
		pp_csv_number_unless(csv, facts.inlined, 0);
		write_node(csv, row, &measure);
		if (has_time_fields(report)) {
			pp_csv_text(csv, facts.waits_in);
			write_seconds(csv, report, column, &measure);
		}
		pp_csv_end_record(csv);
	}
}

static void write_nested(struct table *table, const char *kind, uint64_t parent,
			 struct pp_rows rows)
{
	op_vec_for_each(row, &rows)
		write_row(table, kind, parent, row);
}

static void write_family(struct table *table, const struct pp_row *row)
{
	write_row(table, row->symbol ? "symbol" : "application", 0, row);

	uint64_t parent = table->rows;
	if (row->symbol)
		write_nested(table, "detail", parent, row->children);
	else
		write_nested(table, "image", parent, pp_row_images(row));
	write_nested(table, "caller", parent, row->callers);
	write_nested(table, "callee", parent, row->callees);
}

static struct op_error *write_csv(FILE *out, const struct pp_report *report)
{
	struct table table = { .csv = { .out = out }, .report = report };

	if (!report->view->no_header) {
		fputs(has_time_fields(report) ? TITLES TIME_TITLES : TITLES,
		      out);
		pp_csv_end_record(&table.csv);
	}
	op_vec_for_each(row, &report->rows)
		if (report->view->tree)
			write_row(&table, "node", row->parent, row);
		else
			write_family(&table, row);
	return NULL;
}

const struct pp_format pp_format_csv = {
	.name = "csv",
	.compares = true,
	.write = write_csv,
};
