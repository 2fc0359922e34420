/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/format/classic.h"

#include <inttypes.h>
#include <string.h>

#include "libdb/notes.h"
#include "libop/event.h"
#include "libutil/clock.h"
#include "libutil/moment.h"
#include "libutil/text.h"
#include "pp/format/facts.h"
#include "pp/select/window.h"

#define SAMPLES_WIDTH 8

const char *pp_classic_percent(uint64_t part, uint64_t whole,
			       char buffer[PP_LABEL_SIZE])
{
	if (!part || !whole)
		return "      0";

	double percent = 100.0 * part / whole;
	if (percent <= 0.001)
		snprintf(buffer, PP_LABEL_SIZE, "%7.1e", percent);
	else
		snprintf(buffer, PP_LABEL_SIZE, "%7.*f",
			 percent < 99.99995 ? 4 : 3, percent);
	return buffer;
}

const char *pp_classic_count(const struct pp_profile *profile,
			     const struct pp_column *column, uint64_t count,
			     char buffer[PP_LABEL_SIZE])
{
	if (!count)
		return "0";
	if (profile->in_time)
		snprintf(buffer, PP_LABEL_SIZE, "%.6f",
			 pp_column_seconds(column, count));
	else
		snprintf(buffer, PP_LABEL_SIZE, "%" PRIu64, count);
	return buffer;
}

const char *pp_classic_unit(const struct pp_profile *profile,
			    const struct pp_column *column)
{
	if (odb_event_is_wait(column->event))
		return profile->in_time ? "wait seconds" : "wait usecs";
	return profile->in_time ? "seconds" : "samples";
}

int pp_classic_excess(const struct pp_profile *profile,
		      const struct pp_column *column)
{
	char buffer[PP_LABEL_SIZE];
	if (!profile->in_time && !odb_event_is_wait(column->event))
		return 0;

	int title = strlen(pp_classic_unit(profile, column));
	int total = strlen(
		pp_classic_count(profile, column, column->total, buffer));
	return OP_MAX(title, total) + 1 - SAMPLES_WIDTH;
}

static void print_cpu(FILE *out, const struct odb_interval *machine)
{
	fputs("CPU: ", out);
	op_print_text(out, machine && machine->cpu_label ? machine->cpu_label :
							   "unknown");
	if (machine && machine->cpu_khz)
		fprintf(out, ", speed %g MHz (estimated)",
			machine->cpu_khz / 1000.0);
	fputc('\n', out);
}

static void print_waits(FILE *out, const struct pp_waits *waits)
{
	fprintf(out,
		"Waiting time (" ODB_OFF_CPU
		"): %.3f s blocked, %.3f s preempted\n",
		waits->blocked_us / OP_US_PER_S,
		waits->preempted_us / OP_US_PER_S);
}

static void print_event(FILE *out, const struct pp_profile *profile,
			const struct pp_column *column)
{
	const struct odb_event *event = column->event;

	if (odb_event_is_wait(event)) {
		print_waits(out, &profile->waits);
		return;
	}
	if (strcmp(event->name, OP_EVENT_TIMER) == 0) {
		fputs("Profiling through timer interrupt\n", out);
		return;
	}
	fputs("Counted ", out);
	op_print_text(out, event->name);
	fputs(" events (", out);
	op_print_text(out, event->description ?: event->name);
	fputc(')', out);
	if (!column->several_masks) {
		fprintf(out, " with a unit mask of 0x%02" PRIx64 " (",
			(uint64_t)event->unit_mask);
		op_print_text(out, event->unit_mask_text ?: "No unit mask");
		fputc(')', out);
	}
	fprintf(out, " count %" PRIu64 "\n", event->count);
}

void pp_classic_sessions(FILE *out, const struct pp_profile *profile,
			 bool baseline)
{
	op_vec_for_each(session, &profile->sessions) {
		odb_labels_print(out, baseline ? "Baseline label: " : "Label: ",
				 odb_session_tables(session->db));
		pp_window_print(out, baseline ? "Baseline: " : "", session);
	}
}

static void print_columns(FILE *out, const struct pp_profile *profile,
			  const struct pp_axis *axis)
{
	char buffer[PP_LABEL_SIZE];

	if (axis->legend)
		print_event(out, profile, profile->columns.at[0]);
	op_vec_for_each(column, &profile->columns) {
		if (axis->legend)
			fprintf(out, "%s %s\n", axis->legend,
				pp_axis_value(axis, *column, buffer));
		else
			print_event(out, profile, *column);
	}
}

void pp_classic_preamble(FILE *out, const struct pp_profile *profile,
			 const struct pp_axis *axis)
{
	print_cpu(out, profile->machine);
	print_columns(out, profile, axis);
	pp_classic_sessions(out, profile, false);
}

void pp_classic_heading(FILE *out, const struct pp_profile *profile,
			const struct pp_axis *axis)
{
	const struct pp_session *session = profile->sessions.at;
	const struct odb_span *span = &session->covered;
	const struct pp_column *first = profile->columns.at[0];
	char time[OP_MOMENT_SIZE], count[PP_LABEL_SIZE];

	fprintf(out, "%.8s  last %.1f s  %s %s  q quits  ",
		strchr(op_moment_text(span->end_ms, time), 'T') + 1,
		(double)(span->end_ms - span->start_ms) / 1000,
		pp_classic_count(profile, first, first->total, count),
		pp_classic_unit(profile, first));
	op_print_text(out, session->path);
	fputc('\n', out);
	print_columns(out, profile, axis);
}
