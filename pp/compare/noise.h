/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How much a mean has changed between two sets of runs, and how surely. */
#ifndef PP_COMPARE_NOISE_H
#define PP_COMPARE_NOISE_H

#include <stdbool.h>
#include <stddef.h>

enum pp_side {
	PP_BEFORE,
	PP_AFTER,
	PP_SIDES
};

/** How much a machine's speed is taken to vary, where nothing tells. */
#define PP_DRIFT 0.015

/** What one run measured, and how much of that one sample stands for. */
struct pp_reading {
	double amount, grain;
	double ticks; /* all samples of the run, if an even clock took them; or
			 0 */
};

struct pp_change {
	double before, after; /* the means */
	double noise;
};

/**
 * Compare the first @runs[PP_BEFORE] of @readings with the rest. If nothing has
 * changed, the mean grows by more than the noise with a chance of @risk at
 * most.
 * One run a side has no spread: its standard deviation is taken to be the share
 * @drift of its amount.
 */
struct pp_change pp_change_between(const struct pp_reading *readings,
				   const size_t runs[PP_SIDES], double risk,
				   double drift);

/** Whether there are enough @runs to tell how runs differ. */
static inline bool pp_spread_is_known(const size_t runs[PP_SIDES])
{
	return runs[PP_BEFORE] + runs[PP_AFTER] > PP_SIDES;
}

static inline double pp_growth(const struct pp_change *change)
{
	return change->after - change->before;
}

/** The growth in percent: INFINITY from nothing to something. */
double pp_growth_percent(const struct pp_change *change);

/** Whether @change, up or down, is more than its noise. */
bool pp_beyond_noise(const struct pp_change *change);

/**
 * What Student's t with @degrees of freedom exceeds with a chance of @risk,
 * which is below a half. With 0 degrees, the same of the normal distribution.
 */
double pp_critical_value(double risk, size_t degrees);

#endif
