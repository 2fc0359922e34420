/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What ocount makes of readings that only a real, shared PMU would give. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "utils/ocount/report.h"

#define TERA 1000000000000ULL

static struct sum_case {
	const char *name;
	struct ocount_reading parts[2];
	bool hybrid; /* two PMUs of one thread, and not two places */
	const char *line;
} cases[] = {
	{ "unshared counts add up",
	  { { 7, 9, 9 }, { 5, 3, 3 } },
	  false,
	  "\nE,12,100.00\n" },
	{ "a quarter of the time",
	  { { 100, 400, 100 } },
	  false,
	  "\nE,400,25.00\n" },
	{ "places scale apart",
	  { { 100, 100, 50 }, { 10, 100, 100 } },
	  false,
	  "\nE,210,75.00\n" },
	{ "a place with no turn",
	  { { 100, 100, 50 }, { 0, 100, 0 } },
	  false,
	  "\nE,400,25.00\n" },
	{ "never scheduled",
	  { { 0, 100, 0 } },
	  false,
	  "\nE,not counted,0.00\n" },
	{ "a sleeping thread", { { 0, 0, 0 } }, false, "\nE,0,100.00\n" },
	{ "no overflow",
	  { { 900 * TERA, 300 * TERA, 100 * TERA } },
	  false,
	  "\nE,2700000000000000,33.33\n" },
	{ "nearly all is not all",
	  { { 5, TERA, TERA - 1 } },
	  false,
	  "\nE,5,99.99\n" },
	{ "kinds of core add up",
	  { { 600, 100, 60 }, { 80, 100, 40 } },
	  true,
	  "\nE,680,100.00\n" },
	{ "one kind of core unused",
	  { { 600, 100, 100 }, { 0, 100, 0 } },
	  true,
	  "\nE,600,100.00\n" },
	{ "kinds of core shared",
	  { { 300, 100, 30 }, { 40, 100, 20 } },
	  true,
	  "\nE,680,50.00\n" },
};

static void assert_report(struct ocount_cell *cells, size_t count,
			  const struct ocount_options *options,
			  const char *expected)
{
	struct ocount_event event = { .label = "E" };
	ocount_events events = { .at = &event, .count = 1 };
	struct ocount_counters counters = {
		.events = &events, .cells = { .at = cells, .count = count }
	};
	char text[1024] = "";
	FILE *out = fmemopen(text, sizeof(text), "w");

	assert_non_null(out);
	assert_null(ocount_report(out, options, &counters, 1234));
	fclose(out);
	assert_string_equal(text, expected);
}

static void check_sum(void **state)
{
	const struct sum_case *c = *state;
	struct ocount_cell cells[] = { { .latest = c->parts[0] },
				       { .latest = c->parts[1] } };

	if (c->hybrid)
		cells[0].latest = ocount_reading_join(c->parts, 2);
	assert_report(cells, c->hybrid ? 1 : 2,
		      &(struct ocount_options){ .brief = true }, c->line);
}

static void shared_counters_are_marked(void **state)
{
	struct ocount_cell cells[] = {
		{ .place = 0, .latest = { 500001, 100, 50 } },
		{ .place = 3, .latest = { 0, 100, 0 } },
	};

	(void)state;
	assert_report(
		cells, 2,
		&(struct ocount_options){ .target.mode = OCOUNT_SYSTEM,
					  .separate_cpus = true },
		"\nEvents were actively counted for 1234 nanoseconds.\n"
		"Event counts (scaled) for the whole system:\n"
		"\tEvent                        CPU         Count                    % time counted\n"
		"\tE                            0           1,000,002                50.00\n"
		"\tE                            3           not counted              0.00\n");
}

int main(void)
{
	struct CMUnitTest tests[1 + OP_COUNT(cases)] = { cmocka_unit_test(
		shared_counters_are_marked) };

	for (size_t i = 0; i < OP_COUNT(cases); i++)
		tests[1 + i] =
			(struct CMUnitTest){ .name = cases[i].name,
					     .test_func = check_sum,
					     .initial_state = &cases[i] };
	return cmocka_run_group_tests(tests, NULL, NULL);
}
