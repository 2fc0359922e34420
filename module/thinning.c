// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A wait of at least the threshold is sampled as it is. Shorter ones are laid
 * end to end and cut into cells of that length, and the wait at a random point
 * of each cell stands for all of it. The threshold rises for as long as a CPU
 * takes samples faster than it should.
 */
#include <linux/cache.h>
#include <linux/math64.h>
#include <linux/percpu.h>
#include <linux/prandom.h>
#include <linux/random.h>
#include <linux/time64.h>

#include "thinning.h"

#define LOWEST_THRESHOLD_NS (250ULL * NSEC_PER_USEC)
#define SAMPLES_PER_DOUBLING 32
#define MOST_DOUBLINGS 24

struct budget {
	u64 paid_ns; /* when the rate will have allowed the samples so far */
	struct rnd_state random;
};

static DEFINE_PER_CPU(struct budget, budgets);
static u32 sample_ns __read_mostly;

void op_thinning_reset(u32 period_ns)
{
	unsigned int cpu;

	sample_ns = period_ns;
	for_each_possible_cpu(cpu) {
		struct budget *budget = per_cpu_ptr(&budgets, cpu);

		budget->paid_ns = 0;
		prandom_seed_state(&budget->random, get_random_u64());
	}
}

static u64 threshold_of(const struct budget *budget, u64 now_ns)
{
	u64 owed;

	if (budget->paid_ns <= now_ns)
		return LOWEST_THRESHOLD_NS;
	owed = div_u64(budget->paid_ns - now_ns, sample_ns);
	return LOWEST_THRESHOLD_NS
	       << min_t(u64, owed / SAMPLES_PER_DOUBLING, MOST_DOUBLINGS);
}

static void begin_cell(struct op_cell *cell, u64 length_ns,
		       struct budget *budget)
{
	u32 random = prandom_u32_state(&budget->random);

	cell->length_ns = length_ns;
	cell->passed_ns = 0;
	cell->point_ns = mul_u64_u32_shr(length_ns, random, 32);
}

u64 op_thinning_weigh(struct op_cell *cell, u64 wait_ns, u64 now_ns)
{
	struct budget *budget = this_cpu_ptr(&budgets);
	u64 threshold_ns = threshold_of(budget, now_ns);
	u64 weight_ns = 0;

	if (wait_ns >= threshold_ns)
		return wait_ns;
	/* One that is left from a storm would be far too coarse. */
	if (cell->length_ns > 16 * threshold_ns)
		begin_cell(cell, threshold_ns, budget);
	while (wait_ns) {
		u64 step_ns;

		if (cell->passed_ns == cell->length_ns)
			begin_cell(cell, threshold_ns, budget);
		step_ns = min(wait_ns, cell->length_ns - cell->passed_ns);
		if (cell->point_ns - cell->passed_ns < step_ns)
			weight_ns += cell->length_ns;
		cell->passed_ns += step_ns;
		wait_ns -= step_ns;
	}
	return weight_ns;
}

void op_thinning_charge(u64 now_ns)
{
	struct budget *budget = this_cpu_ptr(&budgets);

	budget->paid_ns = max(budget->paid_ns, now_ns) + sample_ns;
}
