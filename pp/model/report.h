/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A report: the rows that a view shows of a profile. Every format prints one.
 */
#ifndef PP_MODEL_REPORT_H
#define PP_MODEL_REPORT_H

#include "pp/model/columns.h"
#include "pp/model/row.h"
#include "pp/model/view.h"

struct pp_report {
	const struct pp_profile *profile;
	const struct pp_view *view;
	const struct pp_axis *axis; /* NULL if the format needs none */
	/*
	 * In order, and over the threshold. In a summary, an application has
	 * children unless all its samples are in its own image.
	 */
	struct pp_rows rows;
};

/** Make the rows of @report, whose profile is named if its view has symbols. */
OP_MUST_CHECK struct op_error *pp_report_build(struct pp_report *report);

void pp_report_release(struct pp_report *report);
OP_DEFINE_AUTO_VALUE(struct pp_report, pp_report_release)

#endif
