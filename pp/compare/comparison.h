/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * An absolute comparison: what each function costs on two sides, each of one or
 * more runs. A run is one session, loaded as a profile of its own.
 */
#ifndef PP_COMPARE_COMPARISON_H
#define PP_COMPARE_COMPARISON_H

#include "pp/compare/noise.h"
#include "pp/model/profile.h"
#include "pp/model/view.h"

/**
 * The chance of a false alarm that each of the gate's three tests may take: of
 * the total, of the functions, and of the functions against the rest.
 */
#define PP_RISK 0.015

struct pp_run {
	struct pp_profile profile;
	double work; /* what its label says, or 1 */
};

enum pp_unit {
	PP_NANOSECONDS,
	PP_EVENTS,
	PP_SAMPLES, /* taken at a rate that is not known */
};

/** An event with one unit mask, at whatever rate. */
struct pp_meter {
	const struct pp_column *column; /* one of those that it stands for */
	const char *name; /* for people: "running", "blocked", "cycles" */
	enum pp_unit unit;
	bool waiting, preempted;
	struct pp_reading *readings; /* of all functions, by run */
	struct pp_change change;
};

/** What one function costs on one meter. */
struct pp_cost {
	const struct pp_meter *meter;
	const struct pp_image *image; /* in the last run that has it */
	const char *group; /* with --by, or NULL */
	char *name, *mangled; /* NULL where no symbol covers the code */
	const char *file; /* only where it tells namesakes apart */
	char *caller; /* of stripped code: the nearest that has a name, or NULL
		       */
	bool several; /* stripped functions that cannot be told apart */
	struct pp_reading *readings; /* by run */
	struct pp_change change;
	bool blamed; /* by the gate */
};

/** Fill in the first four, and leave the rest zero. */
struct pp_comparison {
	const struct pp_view *view;
	const char *per; /* the label that counts a run's work, or NULL */
	const char *by; /* what its groups are, or NULL */
	bool groups_only; /* they take the place of functions */
	OP_VEC(struct pp_run) runs; /* the first side's, then the second's */
	size_t run_counts[PP_SIDES];
	OP_VEC(struct pp_meter) meters;
	OP_VEC(struct pp_cost) costs; /* the largest change first */
	/* Of running and waiting together, if they are both time. */
	bool has_wall;
	struct pp_change wall;
	bool counts_sleepers; /* some that a report on one run folds away */
	OP_VEC(void *) kept; /* memory that pp_sides_rename() has lent */
	/* Set by pp_gate_judge(): */
	bool judged, slower;
	double limit_percent;
};

/** Add a run for each session of @query: the first side, then the second. */
OP_MUST_CHECK struct op_error *
pp_comparison_load(struct pp_comparison *comparison, enum pp_side side,
		   const struct pp_query *query,
		   const struct op_warnings *warnings);

/** Once both sides are in, name the runs and find the costs. */
OP_MUST_CHECK struct op_error *
pp_comparison_finish(struct pp_comparison *comparison,
		     const struct pp_search *search,
		     const struct op_warnings *warnings);

/** The session of @run. */
static inline const struct pp_session *pp_run_session(const struct pp_run *run)
{
	return run->profile.sessions.at;
}

/** Add @part to @sum, both by run. */
void pp_readings_add(const struct pp_comparison *comparison,
		     struct pp_reading *sum, const struct pp_reading *part);

/**
 * The change of @part of @whole, both by run, which may be the same. A part
 * takes its share of @risk, so that all parts together take no more.
 */
struct pp_change pp_change_of_part(const struct pp_comparison *comparison,
				   const struct pp_reading *part,
				   const struct pp_reading *whole, double risk);

/** The share of @whole that @part has over all runs. */
double pp_share_of(const struct pp_comparison *comparison,
		   const struct pp_reading *part,
		   const struct pp_reading *whole);

/** Whether the change of @cost reaches the view's threshold. */
bool pp_cost_is_shown(const struct pp_comparison *comparison,
		      const struct pp_cost *cost);

void pp_comparison_release(struct pp_comparison *comparison);
OP_DEFINE_AUTO_VALUE(struct pp_comparison, pp_comparison_release)

#endif
