/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A report: the rows that a view shows of a profile. Every format prints one.
 */
#ifndef PP_MODEL_REPORT_H
#define PP_MODEL_REPORT_H

#include "pp/model/columns.h"
#include "pp/model/row.h"
#include "pp/model/view.h"

struct pp_comparison;
struct pp_query;

struct pp_report {
	const struct pp_profile *profile;
	const struct pp_view *view;
	const struct pp_axis *axis; /* NULL if the format needs none */
	/* In a difference, the first side, with like columns; else NULL. */
	const struct pp_profile *baseline;
	/* With --absolute. Any profiles are then as compare/scale.h leaves
	 * them. */
	const struct pp_comparison *comparison;
	/* What a column's rows are shares of, by its index; also the
	 * baseline's. */
	uint64_t *totals, *baseline_totals;
	/* For a format that saves: @profile, which it names, and may warn of.
	 */
	struct pp_profile *unnamed;
	const struct op_warnings *warnings;
	/* For the formats that repeat them: the words as typed. */
	const struct pp_query *query;
	int argc;
	const char *const *argv;
	/*
	 * In order, and over the threshold. In a summary, an application has
	 * children unless all its samples are in its own image.
	 */
	struct pp_rows rows;
};

/** What stands in for the applications of @report. */
static inline enum pp_by pp_report_by(const struct pp_report *report)
{
	return report->query ? report->query->by : PP_BY_APPLICATION;
}

/** Make the rows of @report, whose profile is named if its view has symbols. */
OP_MUST_CHECK struct op_error *pp_report_build(struct pp_report *report);

/**
 * In a difference, by how many percent the share of @row in @column has
 * changed: INFINITY if it had none, -INFINITY if the row has vanished.
 */
double pp_report_change(const struct pp_report *report,
			const struct pp_row *row, size_t column);

/** Warn of each name of --include-symbols that no sampled symbol has. */
void pp_report_warn_of_absent_symbols(const struct pp_report *report,
				      const struct op_warnings *warnings);

void pp_report_release(struct pp_report *report);
OP_DEFINE_AUTO_VALUE(struct pp_report, pp_report_release)

#endif
