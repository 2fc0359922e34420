/* SPDX-License-Identifier: GPL-2.0-or-later */
/* An absolute comparison as a table for people. */
#include <math.h>

#include "libutil/text.h"
#include "pp/compare/gate.h"
#include "pp/format/comparison.h"

#define NUMBER_SIZE 32
#define IMAGE_WIDTH 24

const struct pp_format *pp_comparison_format(const struct pp_format *format)
{
	if (format == &pp_format_json)
		return &pp_comparison_json;
	if (format == &pp_format_csv)
		return &pp_comparison_csv;
	return format == &pp_format_text ? &pp_comparison_text : NULL;
}

/* The unit is joined to the number, so that a row splits at its spaces. */
static const char *amount_text(double amount, enum pp_unit unit, bool sign,
			       char buffer[NUMBER_SIZE])
{
	static const char *const times[] = { "ns", "us", "ms", "s" };
	static const char *const counts[] = { "", "k", "M", "G" };
	size_t step = 0;

	if (amount == 0)
		return "0";
	for (; fabs(amount) >= 999.95 && step + 1 < OP_COUNT(times); step++)
		amount /= 1000;
	snprintf(buffer, NUMBER_SIZE, sign ? "%+.4g%s" : "%.4g%s", amount,
		 (unit == PP_NANOSECONDS ? times : counts)[step]);
	return buffer;
}

static const char *percent_text(const struct pp_change *change,
				char buffer[NUMBER_SIZE])
{
	double percent = pp_growth_percent(change);

	if (isinf(percent))
		return "new";
	snprintf(buffer, NUMBER_SIZE, "%+.1f%%", percent);
	return buffer;
}

static void print_padded(FILE *out, const char *text, int width)
{
	int size = (int)op_print_text(out, text);

	fprintf(out, "%*s", OP_MAX(width - size, 0) + 1, "");
}

static void print_change(FILE *out, const struct pp_comparison *comparison,
			 const struct pp_change *change, enum pp_unit unit,
			 const char *event)
{
	char texts[5][NUMBER_SIZE];

	fprintf(out, "%9s %9s %10s %8s %9s %c ",
		amount_text(change->before, unit, false, texts[0]),
		amount_text(change->after, unit, false, texts[1]),
		amount_text(pp_growth(change), unit, true, texts[2]),
		percent_text(change, texts[3]),
		amount_text(change->noise, unit, false, texts[4]),
		pp_beyond_noise(change) ? '*' : ' ');
	if (comparison->meters.count > 1)
		print_padded(out, event, sizeof("preempted"));
}

static void print_function(FILE *out, const struct pp_cost *cost)
{
	op_print_text(out, cost->several ? "(stripped functions)" :
			   cost->name	 ?:
					   PP_NO_SYMBOL_NAME);
	if (cost->caller || cost->file) {
		fputs(cost->caller ? " [below " : " [", out);
		op_print_text(out, cost->caller ?: cost->file);
		putc(']', out);
	}
}

/* Sessions of different directories may have one name. */
static bool names_differ(const struct pp_comparison *comparison)
{
	op_vec_for_each(run, &comparison->runs) {
		const char *path = pp_run_session(run)->path;

		for (const struct pp_run *other = comparison->runs.at;
		     other < run; other++)
			if (op_text_equal(
				    op_base_name(path),
				    op_base_name(pp_run_session(other)->path)))
				return false;
	}
	return true;
}

static void print_sessions(FILE *out, const struct pp_comparison *comparison)
{
	const struct pp_run *run = comparison->runs.at;
	bool brief = !comparison->view->long_filenames &&
		     names_differ(comparison);

	for (enum pp_side side = 0; side < PP_SIDES; side++) {
		fputs(side == PP_BEFORE ? "Before:" : "After: ", out);
		for (size_t i = 0; i < comparison->run_counts[side]; i++) {
			const char *path = pp_run_session(run)->path;

			fputs(i ? ", " : " ", out);
			op_print_text(out, brief ? op_base_name(path) : path);
			if (comparison->per)
				fprintf(out, " (%.15g)", run->work);
			run++;
		}
		putc('\n', out);
	}
}

static void print_names(FILE *out, const struct pp_comparison *comparison,
			const struct pp_cost *cost)
{
	if (comparison->groups_only) {
		op_print_text(out, cost->group);
		return;
	}
	if (cost->group)
		print_padded(out, cost->group, IMAGE_WIDTH);
	print_padded(out,
		     pp_image_name(cost->image,
				   comparison->view->long_filenames),
		     IMAGE_WIDTH);
	print_function(out, cost);
}

static void print_titles(FILE *out, const struct pp_comparison *comparison)
{
	fprintf(out, "%9s %9s %10s %8s %9s   %s", "before", "after", "change",
		"%", "noise",
		comparison->meters.count > 1 ? "event      " : "");
	if (comparison->groups_only) {
		fprintf(out, "%s\n", comparison->by);
		return;
	}
	if (comparison->by)
		print_padded(out, comparison->by, IMAGE_WIDTH);
	print_padded(out, "image name", IMAGE_WIDTH);
	fputs("symbol name\n", out);
}

static void print_header(FILE *out, const struct pp_comparison *comparison)
{
	const struct pp_meter *first = comparison->meters.at;

	print_sessions(out, comparison);
	op_print_text(out, first->unit == PP_NANOSECONDS ?
				   "Time" :
				   first->column->event->name);
	fputs(first->unit == PP_SAMPLES ? " samples per " : " per ", out);
	op_print_text(out, comparison->per ?: "session");
	fprintf(out, "; * marks a change beyond its noise%s\n",
		pp_spread_is_known(comparison->run_counts) ?
			"" :
			", which one session a side can only estimate");
	print_titles(out, comparison);
}

static void print_totals(FILE *out, const struct pp_comparison *comparison)
{
	op_vec_for_each(meter, &comparison->meters) {
		print_change(out, comparison, &meter->change, meter->unit,
			     meter->name);
		fputs("(total)\n", out);
	}
	if (comparison->has_wall) {
		print_change(out, comparison, &comparison->wall, PP_NANOSECONDS,
			     "wall");
		fputs("(total)\n", out);
	}
}

static struct op_error *write_text(FILE *out, const struct pp_report *report)
{
	const struct pp_comparison *comparison = report->comparison;
	const struct pp_view *view = comparison->view;

	if (!view->no_header)
		print_header(out, comparison);
	op_vec_for_each(cost, &comparison->costs) {
		if (!pp_cost_is_shown(comparison, cost))
			continue;
		print_change(out, comparison, &cost->change, cost->meter->unit,
			     cost->meter->name);
		print_names(out, comparison, cost);
		putc('\n', out);
	}
	print_totals(out, comparison);
	return NULL;
}

const struct pp_format pp_comparison_text = { .name = "text",
					      .write = write_text };

static void print_growth(FILE *out, const struct pp_meter *meter,
			 const struct pp_change *change)
{
	char texts[3][NUMBER_SIZE];

	fputs(": ", out);
	op_print_text(out, meter->name);
	fprintf(out, " %s -> %s (%s)\n",
		amount_text(change->before, meter->unit, false, texts[0]),
		amount_text(change->after, meter->unit, false, texts[1]),
		percent_text(change, texts[2]));
}

void pp_comparison_print_blame(FILE *out, const char *program,
			       const struct pp_comparison *comparison)
{
	fprintf(out, "%s: the second side is more than %g%% slower in:\n",
		program, comparison->limit_percent);
	op_vec_for_each(cost, &comparison->costs) {
		if (!cost->blamed)
			continue;
		fputs("  ", out);
		if (!comparison->groups_only) {
			print_function(out, cost);
			fputs(" of ", out);
			op_print_text(out, pp_image_name(cost->image, false));
			fputs(cost->group ? " in " : "", out);
		}
		if (cost->group) {
			fprintf(out, "%s ", comparison->by);
			op_print_text(out, cost->group);
		}
		print_growth(out, cost->meter, &cost->change);
	}
	op_vec_for_each(meter, &comparison->meters) {
		if (!pp_gate_judges(comparison, meter) ||
		    !pp_beyond_noise(&meter->change) ||
		    pp_growth_percent(&meter->change) <=
			    comparison->limit_percent)
			continue;
		fputs("  the total", out);
		print_growth(out, meter, &meter->change);
	}
}
