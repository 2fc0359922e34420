/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/compare/noise.h"

#include <math.h>

/*
 * An even timer counts better than Poisson. Where the spread of runs tells the
 * noise, this much of the counting variance still guards against chance ties.
 */
#define COUNTING_FLOOR 0.25
/* Threads that start, stop and move leave a clock this uneven. */
#define LEAST_UNEVEN 0.1
#define BISECTIONS 40

/*
 * The chance of more than sqrt(@degrees) * tan(@angle). For whole degrees of
 * freedom, that is a finite series in the cosine.
 */
static double student_tail(double angle, size_t degrees)
{
	bool odd = degrees % 2;
	double cosine = cos(angle), term = odd ? cosine : 1, sum = 0;

	for (size_t power = odd; power + 2 <= degrees; power += 2) {
		sum += term;
		term *= cosine * cosine * (double)(power + 1) /
			(double)(power + 2);
	}
	sum *= sin(angle);
	return (1 - (odd ? (angle + sum) / M_PI_2 : sum)) / 2;
}

double pp_critical_value(double risk, size_t degrees)
{
	double low = 0, high = M_PI_2;

	for (int i = 0; i < BISECTIONS; i++) {
		double angle = (low + high) / 2;
		double tail = degrees ? student_tail(angle, degrees) :
					erfc(tan(angle) / M_SQRT2) / 2;

		*(tail > risk ? &low : &high) = angle;
	}
	return tan(high) * sqrt(degrees ? (double)degrees : 1);
}

struct summary {
	double runs, mean, grain;
	double squares; /* of the distances from the mean */
};

static struct summary summarize(const struct pp_reading *readings, size_t count)
{
	struct summary side = { .runs = (double)count };

	for (size_t i = 0; i < count; i++) {
		side.mean += readings[i].amount;
		side.grain += readings[i].grain;
	}
	side.mean /= side.runs;
	side.grain /= side.runs * side.runs;
	for (size_t i = 0; i < count; i++)
		side.squares += pow(readings[i].amount - side.mean, 2);
	return side;
}

/*
 * Counts are Poisson. A side that happened to get few samples is not the surer
 * for it, so each is taken to expect at least what both together suggest.
 */
static double counting_variance(const struct summary *a,
				const struct summary *b)
{
	double grains = a->grain + b->grain;
	if (grains <= 0)
		return 0;

	double common = (a->mean * b->grain + b->mean * a->grain) / grains;
	return a->grain * (fmax(a->mean, common) + a->grain) +
	       b->grain * (fmax(b->mean, common) + b->grain);
}

/*
 * A clock's number of ticks is no matter of chance, only where each falls: the
 * count is binomial. This is its variance as a share of Poisson's.
 */
static double unevenness(const struct pp_reading readings[PP_SIDES])
{
	double samples = 0, ticks = 0;

	for (enum pp_side side = 0; side < PP_SIDES; side++) {
		if (readings[side].ticks <= 0)
			return 1;
		samples += readings[side].amount / readings[side].grain;
		ticks += readings[side].ticks;
	}
	return fmax(1 - samples / ticks, LEAST_UNEVEN);
}

struct pp_change pp_change_between(const struct pp_reading *readings,
				   const size_t runs[PP_SIDES], double risk,
				   double drift)
{
	struct summary a = summarize(readings, runs[PP_BEFORE]);
	struct summary b =
		summarize(readings + runs[PP_BEFORE], runs[PP_AFTER]);
	size_t degrees = runs[PP_BEFORE] + runs[PP_AFTER] - PP_SIDES;
	double variance = counting_variance(&a, &b), spread = 0;

	if (degrees) {
		spread = pp_critical_value(risk, degrees) *
			 sqrt((a.squares + b.squares) / (double)degrees *
			      (1 / a.runs + 1 / b.runs));
		variance *= COUNTING_FLOOR;
	} else {
		variance *= unevenness(readings);
		variance += 2 * pow(drift * a.mean, 2);
	}
	/* No change exceeds the larger mean, so more noise would say no more.
	 */
	spread = fmin(spread, fmax(a.mean, b.mean));
	return (struct pp_change){
		.before = a.mean,
		.after = b.mean,
		.noise = fmax(spread,
			      pp_critical_value(risk, 0) * sqrt(variance)),
	};
}

double pp_growth_percent(const struct pp_change *change)
{
	if (change->before > 0)
		return 100 * pp_growth(change) / change->before;
	return change->after > 0 ? INFINITY : 0;
}

bool pp_beyond_noise(const struct pp_change *change)
{
	return fabs(pp_growth(change)) > change->noise;
}
