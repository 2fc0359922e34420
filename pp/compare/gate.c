/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/compare/gate.h"

#include <math.h>
#include <string.h>

#include "pp/model/row.h"

/* A function with this share of the whole can fail the gate by itself. */
#define SUBSTANTIAL 0.05
/* If the whole fails, those with this share of its growth are named. */
#define TO_BLAME 0.1
/* Gains elsewhere excuse a function on less evidence than it takes to fail. */
#define EXCUSE_RISK 0.05
/* A busy machine adds to a total, and one run a side cannot show how much. */
#define LONE_TOTAL_RISK 0.2
/* The busier side needs this many samples for any verdict. */
#define LEAST_SAMPLES 100
/* No limit asks for more samples than this one does. */
#define FINEST_PERCENT 5

/* A total that is judged, with the functions of one meter. */
struct trial {
	struct pp_comparison *comparison;
	const struct pp_meter *meter;
	double risk;
	struct pp_reading *whole, *scratch; /* by run */
	struct pp_change total;
};

bool pp_gate_judges(const struct pp_comparison *comparison,
		    const struct pp_meter *meter)
{
	return !meter->preempted || comparison->meters.count == 1;
}

/* Waits are judged as a part of running and waiting together. */
static void begin(struct trial *trial, const struct pp_meter *meter)
{
	const struct pp_comparison *comparison = trial->comparison;

	trial->meter = meter;
	memset(trial->whole, 0, comparison->runs.count * sizeof(*trial->whole));
	op_vec_for_each(other, &comparison->meters)
		if (other == meter ||
		    (meter->waiting && comparison->has_wall &&
		     !other->waiting && other->unit == PP_NANOSECONDS))
			pp_readings_add(comparison, trial->whole,
					other->readings);
	trial->total = pp_change_of_part(
		comparison, trial->whole, trial->whole,
		trial->risk * (pp_spread_is_known(comparison->run_counts) ?
				       1 :
				       LONE_TOTAL_RISK));
}

static bool is_worse(const struct trial *trial, const struct pp_change *change)
{
	return pp_growth_percent(change) > trial->comparison->limit_percent &&
	       pp_beyond_noise(change);
}

static bool rest_is_faster(const struct trial *trial,
			   const struct pp_cost *cost)
{
	const struct pp_comparison *comparison = trial->comparison;

	for (size_t i = 0; i < comparison->runs.count; i++) {
		trial->scratch[i] = trial->whole[i];
		trial->scratch[i].amount -= cost->readings[i].amount;
	}

	struct pp_change rest = pp_change_between(
		trial->scratch, comparison->run_counts, EXCUSE_RISK, PP_DRIFT);
	return pp_growth(&rest) < -rest.noise;
}

/* The machine's changes of speed cancel out of the ratio to all other code. */
static bool outgrows_rest(const struct trial *trial, const struct pp_cost *cost)
{
	const struct pp_comparison *comparison = trial->comparison;

	for (size_t i = 0; i < comparison->runs.count; i++) {
		double own = cost->readings[i].amount;
		double rest = trial->whole[i].amount - own;
		double grain = trial->whole[i].grain;

		if (rest < grain)
			return false;
		trial->scratch[i] =
			(struct pp_reading){ .amount = own / rest,
					     .grain = grain * (1 + own / rest) /
						      rest };
	}

	struct pp_change ratio = pp_change_between(
		trial->scratch, comparison->run_counts,
		trial->risk *
			pp_share_of(comparison, cost->readings, trial->whole),
		0);
	return is_worse(trial, &ratio);
}

static bool is_slower(const struct trial *trial, const struct pp_cost *cost)
{
	const struct pp_change *total = &trial->total;
	/* One run a side tells too little of a ratio to spend a risk on it. */
	bool by_ratio = pp_spread_is_known(trial->comparison->run_counts);
	struct pp_change own = pp_change_of_part(
		trial->comparison, cost->readings, trial->whole,
		by_ratio ? trial->risk : 2 * trial->risk);

	if (pp_growth_percent(&own) <= trial->comparison->limit_percent)
		return false;
	/* Time that has only moved here from other functions is no loss. */
	if (rest_is_faster(trial, cost)) {
		own.after = own.before + pp_growth(total);
		own.noise = fmax(own.noise, total->noise);
		return is_worse(trial, &own);
	}
	return pp_beyond_noise(&own) ||
	       (by_ratio && pp_growth(total) > 0 && outgrows_rest(trial, cost));
}

static bool judge(const struct trial *trial)
{
	bool worse = is_worse(trial, &trial->total), blamed = false;
	struct pp_cost *largest = NULL;

	op_vec_for_each(cost, &trial->comparison->costs) {
		double growth = pp_growth(&cost->change);
		if (cost->meter != trial->meter || growth <= 0)
			continue;

		bool matters = cost->change.after >=
				       SUBSTANTIAL * trial->total.after ||
			       (worse &&
				growth >= TO_BLAME * pp_growth(&trial->total));
		cost->blamed = matters && is_slower(trial, cost);
		blamed |= cost->blamed;
		largest = largest ?: cost;
	}
	if (worse && !blamed && largest && !trial->comparison->slower)
		largest->blamed = true;
	return worse || blamed;
}

static void count_samples(const struct trial *trial, double samples[PP_SIDES])
{
	const struct pp_comparison *comparison = trial->comparison;

	for (size_t i = 0; i < comparison->runs.count; i++)
		samples[i >= comparison->run_counts[PP_BEFORE]] +=
			trial->whole[i].amount / trial->whole[i].grain;
}

/* Whether the total may be over the limit, for all that the noise tells. */
static bool is_in_doubt(const struct trial *trial)
{
	const struct pp_change *total = &trial->total;

	return 100 * (pp_growth(total) + total->noise) >
	       trial->comparison->limit_percent * total->before;
}

/* A pass needs a standard error of counting that is within the limit. */
static struct op_error *check_samples(const struct trial *trial)
{
	const struct pp_comparison *comparison = trial->comparison;
	double limit = fmax(comparison->limit_percent, FINEST_PERCENT) / 100;
	double needed = fmax(2 / (limit * limit), LEAST_SAMPLES);
	double samples[PP_SIDES] = { 0 };

	count_samples(trial, samples);

	double a = samples[PP_BEFORE], b = samples[PP_AFTER];
	if (fmax(a, b) >= LEAST_SAMPLES &&
	    (comparison->slower || !is_in_doubt(trial) ||
	     2 * a * b >= needed * (a + b)))
		return NULL;
	return op_error_advise(
		op_error_new(
			0, NULL,
			"too few samples to judge: the first side has %.0f, and the second %.0f",
			a, b),
		"each needs %.0f, so record for longer, more often, or with a higher --frequency",
		needed);
}

/* Samples that were lost would pass for time that was saved. */
static struct op_error *check_losses(const struct pp_comparison *comparison)
{
	op_vec_for_each(run, &comparison->runs) {
		const struct pp_session *session = pp_run_session(run);
		const struct odb_ledger *ledger =
			&odb_session_tables(session->db)->ledger;
		double percent =
			pp_percent(odb_ledger_missed(ledger), ledger->taken);

		if (percent > fmax(comparison->limit_percent / 2, 1))
			return op_error_new(
				0, "record it again",
				"session %s lost %.3g%% of its samples, too many to judge",
				session->path, percent);
	}
	return NULL;
}

static void warn_of_doubt(const struct trial *trial,
			  const struct op_warnings *warnings)
{
	double noise = 100 * trial->total.noise / trial->total.before;

	if (is_in_doubt(trial) && noise > trial->comparison->limit_percent)
		op_warn(warnings,
			op_error_new(
				0, "record more sessions on each side",
				"the noise is %.3g%% of the total, so a smaller slowdown can pass",
				noise));
}

static void warn_of_suspect(const struct trial *trial,
			    const struct op_warnings *warnings)
{
	op_vec_for_each(cost, &trial->comparison->costs) {
		const struct pp_change *change = &cost->change;
		double percent = pp_growth_percent(change);

		if (!cost->name ||
		    !pp_gate_judges(trial->comparison, cost->meter) ||
		    (cost->meter != trial->meter &&
		     !(trial->comparison->has_wall &&
		       cost->meter->unit == PP_NANOSECONDS)) ||
		    change->after < SUBSTANTIAL * trial->total.after ||
		    percent <= trial->comparison->limit_percent ||
		    pp_beyond_noise(change))
			continue;
		op_warn(warnings,
			op_error_new(
				0,
				"record for longer, or with a higher --frequency",
				"%s grew by %.3g%%, but that is within its noise",
				cost->name, percent));
		return;
	}
}

/* More running is no loss if it has saved more waiting. */
static bool waits_are_repaid(struct trial *trial)
{
	op_vec_for_each(meter, &trial->comparison->meters) {
		if (!trial->comparison->has_wall || !meter->waiting ||
		    meter->preempted)
			continue;
		begin(trial, meter);
		return pp_growth(&trial->total) < -trial->total.noise;
	}
	return false;
}

struct op_error *pp_gate_judge(struct pp_comparison *comparison,
			       double limit_percent,
			       const struct op_warnings *warnings)
{
	size_t runs = comparison->runs.count, trials = 0;
	OP_AUTO(free) struct pp_reading *room = calloc(2 * runs, sizeof(*room));
	if (!room)
		return op_error_nomem();

	comparison->judged = true;
	comparison->limit_percent = limit_percent;
	OP_TRY(check_losses(comparison));
	op_vec_for_each(meter, &comparison->meters)
		trials += pp_gate_judges(comparison, meter);

	struct trial trial = { .comparison = comparison,
			       .risk = PP_RISK / (double)trials,
			       .whole = room,
			       .scratch = room + runs };
	bool repaid = waits_are_repaid(&trial);
	const struct pp_meter *leading = NULL;
	op_vec_for_each(meter, &comparison->meters) {
		if (!pp_gate_judges(comparison, meter))
			continue;
		if (!leading || (meter->waiting && comparison->has_wall))
			leading = meter;
		begin(&trial, meter);
		if (!repaid || meter->unit != PP_NANOSECONDS)
			comparison->slower |= judge(&trial);
	}
	begin(&trial, leading ?: comparison->meters.at);
	OP_TRY(check_samples(&trial));
	if (comparison->slower)
		return NULL;
	warn_of_doubt(&trial, warnings);
	warn_of_suspect(&trial, warnings);
	return NULL;
}
