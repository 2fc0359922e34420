/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * An absolute comparison as JSON and CSV, which have the same fields;
 * doc/oprofile-reports.5 is the contract.
 */
#include "libutil/text.h"
#include "pp/format/comparison.h"
#include "pp/format/csv_writer.h"
#include "pp/format/json_writer.h"

#define SCHEMA_VERSION 1

/* Writes to one of the two. */
struct record {
	struct pp_json *json;
	struct pp_csv *csv;
	bool titles; /* of the CSV, in place of the values */
};

static void put_text(const struct record *to, const char *key, const char *text)
{
	if (to->json)
		pp_json_text(to->json, key, text);
	else
		pp_csv_text(to->csv, to->titles ? key : text);
}

static void put_real(const struct record *to, const char *key, double number)
{
	if (to->json)
		pp_json_real(to->json, key, number);
	else if (to->titles)
		pp_csv_text(to->csv, key);
	else
		pp_csv_real(to->csv, number);
}

static void put_bool(const struct record *to, const char *key, bool value)
{
	if (to->json)
		pp_json_bool(to->json, key, value);
	else
		put_real(to, key, value);
}

/* Without @meter, it is of running and waiting together. */
static void put_change(const struct record *to, const struct pp_meter *meter,
		       const struct pp_change *change)
{
	static const char *const units[] = { [PP_NANOSECONDS] = "nanoseconds",
					     [PP_EVENTS] = "events",
					     [PP_SAMPLES] = "samples" };

	put_text(to, "event", meter ? meter->column->event->name : NULL);
	put_text(to, "measure", meter ? meter->name : "wall");
	put_text(to, "unit", units[meter ? meter->unit : PP_NANOSECONDS]);
	put_real(to, "before", change->before);
	put_real(to, "after", change->after);
	put_real(to, "change", pp_growth(change));
	put_real(to, "change_percent", pp_growth_percent(change));
	put_real(to, "noise", change->noise);
	put_bool(to, "beyond_noise", pp_beyond_noise(change));
}

static void put_function(const struct record *to, const struct pp_cost *cost)
{
	put_text(to, "image", cost->image ? cost->image->record->path : NULL);
	put_text(to, "symbol", cost->several ? NULL : cost->name);
	put_text(to, "mangled", cost->mangled);
	put_text(to, "file", cost->file);
	put_text(to, "caller", cost->caller);
	put_text(to, "group", cost->group);
	put_bool(to, "slower", cost->blamed);
}

static void write_sides(struct pp_json *json,
			const struct pp_comparison *comparison)
{
	const struct pp_run *run = comparison->runs.at;

	for (enum pp_side side = 0; side < PP_SIDES; side++) {
		pp_json_array(json, side == PP_BEFORE ? "baseline_sessions" :
							"sessions");
		for (size_t i = 0; i < comparison->run_counts[side]; i++) {
			const char *path = pp_run_session(run)->path;

			pp_json_object(json, NULL);
			pp_json_text(json, "name", op_base_name(path));
			pp_json_text(json, "path", path);
			pp_json_real(json, "work", run++->work);
			pp_json_end(json);
		}
		pp_json_end(json);
	}
}

static void write_gate(struct pp_json *json,
		       const struct pp_comparison *comparison)
{
	if (!comparison->judged) {
		pp_json_null(json, "gate");
		return;
	}
	pp_json_object(json, "gate");
	pp_json_real(json, "limit_percent", comparison->limit_percent);
	pp_json_bool(json, "slower", comparison->slower);
	pp_json_end(json);
}

/* A total has a cost with no image. */
static void write_record(const struct record *to, const char *per,
			 const struct pp_cost *cost)
{
	if (to->json) {
		pp_json_object(to->json, NULL);
		if (cost->image)
			put_function(to, cost);
		put_change(to, cost->meter, &cost->change);
		pp_json_end(to->json);
		return;
	}
	put_text(to, "kind", cost->image ? "symbol" : "total");
	put_function(to, cost);
	put_change(to, cost->meter, &cost->change);
	put_text(to, "per", per);
	pp_csv_end_record(to->csv);
}

static void write_rows(const struct record *to,
		       const struct pp_comparison *comparison)
{
	op_vec_for_each(cost, &comparison->costs)
		if (pp_cost_is_shown(comparison, cost))
			write_record(to, comparison->per, cost);
}

static void write_totals(const struct record *to,
			 const struct pp_comparison *comparison)
{
	op_vec_for_each(meter, &comparison->meters)
		write_record(to, comparison->per,
			     &(struct pp_cost){ .meter = meter,
						.change = meter->change });
	if (comparison->has_wall)
		write_record(to, comparison->per,
			     &(struct pp_cost){ .change = comparison->wall });
}

static struct op_error *write_json(FILE *out, const struct pp_report *report)
{
	const struct pp_comparison *comparison = report->comparison;
	struct pp_json json = { .out = out };
	const struct record to = { .json = &json };

	pp_json_object(&json, NULL);
	pp_json_number(&json, "schema_version", SCHEMA_VERSION);
	pp_json_text(&json, "report", "absolute");
	pp_json_text(&json, "per", comparison->per);
	write_sides(&json, comparison);
	write_gate(&json, comparison);
	pp_json_array(&json, "totals");
	write_totals(&to, comparison);
	pp_json_end(&json);
	pp_json_array(&json, "rows");
	write_rows(&to, comparison);
	return pp_json_finish(&json);
}

static struct op_error *write_csv(FILE *out, const struct pp_report *report)
{
	const struct pp_comparison *comparison = report->comparison;
	struct pp_csv csv = { .out = out };
	const struct record to = { .csv = &csv };

	if (!comparison->view->no_header)
		write_record(&(struct record){ .csv = &csv, .titles = true },
			     NULL, &(struct pp_cost){ 0 });
	write_rows(&to, comparison);
	write_totals(&to, comparison);
	return NULL;
}

const struct pp_format pp_comparison_json = { .name = "json",
					      .write = write_json };
const struct pp_format pp_comparison_csv = { .name = "csv",
					     .write = write_csv };
