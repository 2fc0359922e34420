/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Regroups a report's rows and columns in the way that its XML nests them. */
#ifndef PP_FORMAT_XML_PLAN_H
#define PP_FORMAT_XML_PLAN_H

#include "pp/model/report.h"

struct pp_xml_rows {
	const struct pp_row **at;
	size_t count, room;
};

struct pp_xml_columns {
	const struct pp_column **at;
	size_t count, room;
};

/** The columns of one thread; without separate threads, all of them. */
struct pp_xml_thread {
	uint64_t tgid, tid;
	struct pp_xml_columns columns;
	struct pp_xml_rows rows; /* those with a sample or an arc in them */
};

struct pp_xml_plan {
	/* By application, image and samples; so are each thread's. */
	struct pp_xml_rows rows;
	OP_VEC(struct pp_xml_thread) threads; /* by tgid and tid */
	bool by_thread;
	/* One column for each event and mask; likewise for each on each CPU. */
	struct pp_xml_columns events, classes;
	size_t *class_of; /* an index of @classes, by a column's index */
};

/** Release @plan, which is all zero at first, whatever the result. */
OP_MUST_CHECK struct op_error *pp_xml_plan_make(const struct pp_report *report,
						struct pp_xml_plan *plan);

/** The index in the plan's events of the one that @column counts. */
size_t pp_xml_event_of(const struct pp_xml_plan *plan,
		       const struct pp_column *column);

/** Whether @row has samples in a column of @thread. */
bool pp_xml_thread_has(const struct pp_xml_thread *thread,
		       const struct pp_row *row);

void pp_xml_plan_release(struct pp_xml_plan *plan);
OP_DEFINE_AUTO_VALUE(struct pp_xml_plan, pp_xml_plan_release)

#endif
