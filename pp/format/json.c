/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A report as one JSON document; doc/oprofile-reports.5 is the contract. */
#include "pp/format/facts.h"
#include "pp/format/format.h"
#include "pp/format/json_profile.h"
#include "pp/model/groups.h"

#define SCHEMA_VERSION 1

static void write_seconds(struct pp_json *json, const struct pp_report *report,
			  size_t index, const struct pp_measure *measure)
{
	const struct pp_column *column = report->profile->columns.at[index];

	pp_json_real(json, "seconds",
		     pp_column_seconds(column, measure->samples));
	if (report->view->tree)
		pp_json_real(json, "total_seconds",
			     pp_column_seconds(column, measure->with_callees));
	if (report->baseline)
		pp_json_real(json, "baseline_seconds",
			     pp_column_seconds(column,
					       measure->baseline_samples));
}

static void write_count(struct pp_json *json, const struct pp_report *report,
			const struct pp_row *row, size_t column)
{
	struct pp_measure measure = pp_measure_of(report, row, column);

	pp_json_object(json, NULL);
	pp_json_number(json, "column", column);
	pp_json_number(json, "samples", measure.samples);
	pp_json_real(json, "percent",
		     pp_percent(measure.samples, measure.total));
	if (report->view->tree) {
		pp_json_number(json, "total_samples", measure.with_callees);
		pp_json_real(json, "total_percent",
			     pp_percent(measure.with_callees, measure.total));
	}
	if (report->baseline) {
		pp_json_number(json, "baseline_samples",
			       measure.baseline_samples);
		pp_json_real(json, "baseline_percent",
			     pp_percent(measure.baseline_samples,
					measure.baseline_total));
		pp_json_real(json, "change_percent", measure.change);
	}
	if (report->profile->in_time)
		write_seconds(json, report, column, &measure);
	pp_json_end(json);
}

static void write_counts(struct pp_json *json, const struct pp_report *report,
			 const struct pp_row *row)
{
	pp_json_array(json, "counts");
	for (size_t column = pp_row_next_column(row, 0); column != PP_NO_COLUMN;
	     column = pp_row_next_column(row, column + 1))
		write_count(json, report, row, column);
	pp_json_end(json);
}

static void write_address(struct pp_json *json, const struct pp_facts *facts)
{
	if (facts->has_address)
		pp_json_address(json, "address", facts->address);
	else
		pp_json_null(json, "address");
	pp_json_text(json, "file", facts->location.file);
	pp_json_number_unless(json, "line", facts->location.line, 0);
}

/* The object stays open, for what is nested in the row. */
static void open_row(struct pp_json *json, const struct pp_report *report,
		     const struct pp_row *row)
{
	struct pp_facts facts = pp_facts_of(report, row);

	pp_json_object(json, NULL);
	pp_json_text(json, "application", facts.application);
	pp_json_text(json, "image", facts.image);
	pp_json_text(json, "image_kind", facts.image_kind);
	if (row->symbol) {
		pp_json_text(json, "symbol", facts.symbol);
		pp_json_text(json, "mangled", facts.mangled);
		pp_json_bool(json, "inlined", facts.inlined);
		pp_json_number_unless(json, "size", facts.size, 0);
		write_address(json, &facts);
	}
	if (facts.waits_in)
		pp_json_text(json, "waits_in", facts.waits_in);
	if (facts.presence)
		pp_json_text(json, "presence", facts.presence);
	write_counts(json, report, row);
}

static void write_nested(struct pp_json *json, const struct pp_report *report,
			 const char *key, struct pp_rows rows)
{
	pp_json_array(json, key);
	op_vec_for_each(row, &rows) {
		open_row(json, report, row);
		if (report->view->callgraph)
			pp_json_bool(json, "self", row->self);
		pp_json_end(json);
	}
	pp_json_end(json);
}

static void write_details(struct pp_json *json, const struct pp_report *report,
			  const struct pp_rows *details)
{
	pp_json_array(json, "details");
	op_vec_for_each(row, details) {
		struct pp_facts facts = pp_facts_of(report, row);

		pp_json_object(json, NULL);
		write_address(json, &facts);
		if (report->view->source)
			pp_json_text(json, "source", row->source);
		if (report->view->assembly)
			pp_json_text(json, "instruction", row->instruction);
		write_counts(json, report, row);
		pp_json_end(json);
	}
	pp_json_end(json);
}

static void write_row(struct pp_json *json, const struct pp_report *report,
		      const struct pp_row *row)
{
	open_row(json, report, row);
	if (report->view->tree) {
		pp_json_number(json, "depth", row->depth);
		pp_json_number_unless(json, "parent", row->parent - 1,
				      UINT32_MAX);
	}
	if (!report->view->symbols)
		write_nested(json, report, "images", pp_row_images(row));
	if (report->view->details)
		write_details(json, report, &row->children);
	if (report->view->callgraph) {
		write_nested(json, report, "callers", row->callers);
		write_nested(json, report, "callees", row->callees);
	}
	pp_json_end(json);
}

static const char *kind_of_report(const struct pp_view *view)
{
	if (view->tree)
		return view->tree == PP_TOP_DOWN ? "top_down" : "bottom_up";
	if (view->callgraph)
		return "callgraph";
	if (view->assembly)
		return "assembly";
	if (view->source)
		return "source";
	if (view->details)
		return "details";
	return view->symbols ? "symbols" : "summary";
}

static void write_baseline(struct pp_json *json, const struct pp_report *report)
{
	if (!report->baseline) {
		pp_json_null(json, "baseline");
		return;
	}
	pp_json_object(json, "baseline");
	pp_json_profile(json, report->baseline, report->baseline_totals);
	pp_json_end(json);
}

static struct op_error *write_json(FILE *out, const struct pp_report *report)
{
	struct pp_json json = { .out = out };

	pp_json_object(&json, NULL);
	pp_json_number(&json, "schema_version", SCHEMA_VERSION);
	pp_json_text(&json, "report", kind_of_report(report->view));
	pp_json_text(&json, "by", pp_by_name(pp_report_by(report)));
	pp_json_profile(&json, report->profile, report->totals);
	write_baseline(&json, report);
	pp_json_array(&json, "rows");
	op_vec_for_each(row, &report->rows)
		write_row(&json, report, row);
	return pp_json_finish(&json);
}

const struct pp_format pp_format_json = {
	.name = "json",
	.compares = true,
	.write = write_json,
};
