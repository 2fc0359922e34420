/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "utils/ocount/report.h"

#include <inttypes.h>
#include <string.h>

#include "libutil/clock.h"
#include "libutil/text.h"

#define EVENT_WIDTH 28
#define PLACE_WIDTH 11
#define COUNT_WIDTH 24
#define NOT_COUNTED "not counted"

struct row {
	const char *label;
	int place;
	struct ocount_total total;
};

struct table {
	OP_VEC(struct row) rows; /* first, for op_vec_release */
	const char *place_heading; /* NULL where places are added up */
};

static bool add_rows(struct table *table,
		     const struct ocount_counters *counters, size_t event)
{
	size_t first = table->rows.count;

	op_vec_for_each(cell, &counters->cells) {
		struct row row = { .label = counters->events->at[event].label,
				   .place = cell->place };

		if (cell->event != event)
			continue;
		if ((table->place_heading || table->rows.count == first) &&
		    !op_vec_push(&table->rows, row))
			return false;
		ocount_total_add(&table->rows.at[table->rows.count - 1].total,
				 cell->latest);
	}
	return true;
}

static void print_share(FILE *out, const struct row *row)
{
	unsigned int share = ocount_total_share(&row->total);

	fprintf(out, "%u.%02u\n", share / 100, share % 100);
}

static void print_brief(FILE *out, const struct table *table)
{
	op_vec_for_each(row, &table->rows) {
		if (table->place_heading)
			fprintf(out, "%d,", row->place);
		fprintf(out, strchr(row->label, ',') ? "\"%s\"," : "%s,",
			row->label);
		if (ocount_total_known(&row->total))
			fprintf(out, "%" PRIu64 ",",
				ocount_total_count(&row->total));
		else
			fputs(NOT_COUNTED ",", out);
		print_share(out, row);
	}
}

/* Returns its width. */
static int print_grouped(FILE *out, uint64_t number)
{
	uint64_t unit = 1;

	while (number / unit >= 1000)
		unit *= 1000;

	int width = fprintf(out, "%" PRIu64, number / unit);
	while (unit /= 1000)
		width += fprintf(out, ",%03" PRIu64, number / unit % 1000);
	return width;
}

static void print_table(FILE *out, const struct table *table)
{
	int width = EVENT_WIDTH;

	op_vec_for_each(row, &table->rows)
		width = OP_MAX(width, (int)strlen(row->label));
	fprintf(out, "\t%-*s ", width, "Event");
	if (table->place_heading)
		fprintf(out, "%-*s ", PLACE_WIDTH, table->place_heading);
	fprintf(out, "%-*s %% time counted\n", COUNT_WIDTH, "Count");

	op_vec_for_each(row, &table->rows) {
		fprintf(out, "\t%-*s ", width, row->label);
		if (table->place_heading)
			fprintf(out, "%-*d ", PLACE_WIDTH, row->place);

		int used = ocount_total_known(&row->total) ?
				   print_grouped(out, ocount_total_count(
							      &row->total)) :
				   fprintf(out, NOT_COUNTED);
		fprintf(out, "%*s ", OP_MAX(COUNT_WIDTH - used, 0), "");
		print_share(out, row);
	}
}

static void print_target(FILE *out, const struct ocount_target *target)
{
	static const char *const names[] = {
		[OCOUNT_PROCESSES] = "processes ",
		[OCOUNT_THREADS] = "threads ",
		[OCOUNT_CPUS] = "CPUs ",
		[OCOUNT_SYSTEM] = "the whole system",
	};

	if (target->command) {
		op_print_text(out, target->command[0]);
		return;
	}
	fputs(names[target->mode], out);
	op_vec_for_each(id, &target->ids)
		fprintf(out, "%s%d", id == target->ids.at ? "" : ",", *id);
}

static void print_title(FILE *out, const struct table *table,
			const struct ocount_target *target)
{
	bool scaled = false;

	op_vec_for_each(row, &table->rows)
		scaled = scaled || ocount_total_scaled(&row->total);
	fprintf(out, "Event counts (%s) for ", scaled ? "scaled" : "actual");
	print_target(out, target);
	fputs(":\n", out);
}

static void print_time(FILE *out, const struct ocount_options *options,
		       uint64_t elapsed_ns)
{
	uint64_t ms = op_wall_ms();

	fputc('\n', out);
	if (options->interval_ns)
		fprintf(out, "%s%" PRIu64 ".%" PRIu64 "\n",
			options->brief ? "timestamp," :
					 "Current time (seconds since epoch): ",
			ms / 1000, ms % 1000 / 100);
	else if (!options->brief)
		fprintf(out,
			"Events were actively counted for %" PRIu64
			" nanoseconds.\n",
			elapsed_ns);
}

struct op_error *ocount_report(FILE *out, const struct ocount_options *options,
			       const struct ocount_counters *counters,
			       uint64_t elapsed_ns)
{
	OP_AUTO(op_vec_release) struct table table = { 0 };

	if (options->separate_cpus || options->separate_threads)
		table.place_heading = options->separate_cpus ? "CPU" : "Thread";
	for (size_t i = 0; i < counters->events->count; i++)
		if (!add_rows(&table, counters, i))
			return op_error_nomem();

	print_time(out, options, elapsed_ns);
	if (options->brief) {
		print_brief(out, &table);
	} else {
		print_title(out, &table, &options->target);
		print_table(out, &table);
	}
	return NULL;
}
