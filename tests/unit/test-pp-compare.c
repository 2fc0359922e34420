// SPDX-License-Identifier: GPL-2.0-or-later
/* The statistics of a comparison, and the names that a rebuild keeps. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

#include "pp/compare/lineage.h"
#include "pp/compare/noise.h"

static void critical_values_are_those_of_the_tables(void **state)
{
	static const struct {
		double risk;
		size_t degrees;
		double value;
	} cases[] = {
		{ 0.025, 0, 1.960 }, { 0.001, 0, 3.090 },  { 0.025, 1, 12.706 },
		{ 0.025, 2, 4.303 }, { 0.05, 3, 2.353 },   { 0.005, 4, 4.604 },
		{ 0.01, 9, 2.821 },  { 0.001, 30, 3.385 },
	};

	(void)state;
	for (size_t i = 0; i < OP_COUNT(cases); i++)
		assert_float_equal(pp_critical_value(cases[i].risk,
						     cases[i].degrees),
				   cases[i].value, 0.001);
}

/* Near enough to normal, with a mean of 0 and a deviation of 1. */
static double deviate(unsigned short seed[3])
{
	double sum = -6;

	for (int i = 0; i < 12; i++)
		sum += erand48(seed);
	return sum;
}

/* Of 2000 comparisons of runs that vary by 2%, how many find growth. */
static int alarms(size_t before, size_t after, double factor)
{
	unsigned short seed[3] = { 1, 2, 3 };
	struct pp_reading readings[10];
	int count = 0;

	for (int trial = 0; trial < 2000; trial++) {
		for (size_t i = 0; i < before + after; i++)
			readings[i] = (struct pp_reading){
				.amount = 1e6 * (i < before ? 1 : factor) *
					  (1 + 0.02 * deviate(seed)),
				.grain = 1
			};

		struct pp_change change = pp_change_between(
			readings, (size_t[]){ before, after }, 0.05, 0.02);
		count += pp_growth(&change) > change.noise;
	}
	return count;
}

static void false_alarms_come_at_the_stated_risk(void **state)
{
	(void)state;
	assert_in_range(alarms(1, 1, 1), 70, 130);
	assert_in_range(alarms(2, 2, 1), 70, 130);
	assert_in_range(alarms(4, 1, 1), 70, 130);
	assert_in_range(alarms(5, 5, 1), 70, 130);
	assert_in_range(alarms(5, 5, 1.1), 1990, 2000);
}

static void stems_lose_only_what_a_compiler_added(void **state)
{
	static const char *const cases[][2] = {
		{ "f.isra.0", "f" },
		{ "f.constprop.2.isra.0.cold", "f" },
		{ "_ZL1fv.lto_priv.12", "_ZL1fv" },
		{ "f.llvm.123456789", "f" },
		{ "_ZN1a1f17h0123456789abcdefE", "_ZN1a1f" },
		{ "main.(*T).part", "main.(*T).part" },
		{ "main.colder", "main.colder" },
		{ "main.init.0", "main.init.0" },
		{ ".cold", ".cold" },
		{ "", "" },
	};

	(void)state;
	for (size_t i = 0; i < OP_COUNT(cases); i++)
		assert_int_equal(pp_name_stem(cases[i][0]),
				 strlen(cases[i][1]));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(critical_values_are_those_of_the_tables),
		cmocka_unit_test(false_alarms_come_at_the_stated_risk),
		cmocka_unit_test(stems_lose_only_what_a_compiler_added),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
