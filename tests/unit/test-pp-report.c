/* SPDX-License-Identifier: GPL-2.0-or-later */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

#include "libop/settings.h"
#include "pp/format/format.h"

static const struct odb_image program = { .kind = ODB_IMAGE_FILE,
					  .path = "/bin/mill" };
static const struct odb_image library = { .kind = ODB_IMAGE_FILE,
					  .path = "/lib/libgrind.so" };
static const struct odb_event timer = { .name = "TIMER" };

/* A thread of one process of the program. */
struct samples {
	const struct odb_image *image;
	uint64_t tid, cpu, period, count;
};

static void build(struct pp_profile *profile, const struct samples *at)
{
	for (; at->image; at++) {
		struct pp_column column = { .event = &timer,
					    .tgid = 1,
					    .tid = at->tid,
					    .cpu = at->cpu };
		struct pp_slice like = {
			.application = pp_profile_image(profile, &program, ""),
			.image = pp_profile_image(profile, at->image, ""),
			.column = pp_profile_column(profile, &column),
			.period = at->period,
		};
		struct pp_slice *slice = pp_profile_slice(profile, &like);

		slice->total += at->count;
		assert_true(op_tally_add(&slice->counts, 0, at->count));
	}
	pp_profile_finish(profile, NULL);
	assert_null(pp_profile_name(profile, NULL, NULL));
}

static void assert_report(const struct samples *samples, struct pp_view view,
			  const char *expected)
{
	OP_AUTO(pp_profile_release) struct pp_profile profile = { 0 };
	OP_AUTO(pp_report_release)
	struct pp_report report = { .profile = &profile, .view = &view };
	OP_AUTO(free) char *text = NULL;
	size_t size;

	build(&profile, samples);
	assert_null(pp_axis_find(&profile, &report.axis));
	assert_null(pp_report_build(&report));

	FILE *out = open_memstream(&text, &size);
	assert_null(pp_format_text.write(out, &report));
	fclose(out);
	assert_string_equal(text, expected);
}

static const struct samples two_threads[] = {
	{ &library, 9, 0, 1, 3 },
	{ &program, 9, 0, 1, 1 },
	{ &program, 2, 0, 1, 5 },
	{ 0 },
};

#define PREAMBLE                              \
	"CPU: unknown\n"                      \
	"Profiling through timer interrupt\n" \
	"Processes with a thread ID of 2\n"   \
	"Processes with a thread ID of 9\n"

static void summary_layout(void **state)
{
	(void)state;
	assert_report(two_threads, (struct pp_view){ 0 },
		      PREAMBLE
		      "            tid:2|            tid:9|\n"
		      "  samples|      %|  samples|      %|\n"
		      "------------------------------------\n"
		      "        5 100.000         4 100.000 mill\n"
		      "\t            tid:2|            tid:9|\n"
		      "\t  samples|      %|  samples|      %|\n"
		      "\t------------------------------------\n"
		      "\t        5 100.000         1 25.0000 mill\n"
		      "\t        0       0         3 75.0000 libgrind.so\n");
}

static void symbol_layout(void **state)
{
	(void)state;
	assert_report(
		two_threads,
		(struct pp_view){ .symbols = true, .threshold = 75 },
		PREAMBLE
		"samples  %        samples  %        image name               symbol name\n"
		"5        100.000  1        25.0000  mill                     (no symbols)\n"
		"0              0  3        75.0000  libgrind.so              (no symbols)\n");
}

static void rates_are_scaled_to_the_highest(void **state)
{
	const struct samples samples[] = { { &program, 2, 0, 100, 10 },
					   { &library, 2, 0, 300, 10 },
					   { 0 } };

	(void)state;
	assert_report(
		samples, (struct pp_view){ .symbols = true, .no_header = true },
		"30       75.0000  libgrind.so              (no symbols)\n"
		"10       25.0000  mill                     (no symbols)\n");
}

static void two_axes_conflict(void **state)
{
	const struct samples samples[] = { { &program, 2, 0, 1, 1 },
					   { &program, 9, 1, 1, 1 },
					   { 0 } };
	OP_AUTO(pp_profile_release) struct pp_profile profile = { 0 };
	const struct pp_axis *axis;

	(void)state;
	build(&profile, samples);

	OP_AUTO(op_error_free)
	struct op_error *err = pp_axis_find(&profile, &axis);
	assert_non_null(err);
	assert_string_equal(
		err->cause,
		"Already displaying results for parameter tid with values: 2, 9, "
		"which conflicts with parameter cpu. "
		"Suggestion: specify tid: or --merge tid");
}

static void unseparated_code_is_its_own_application(void **state)
{
	const struct odb_image kernel = { .kind = ODB_IMAGE_KERNEL };
	struct odb_group group = { .event = &timer,
				   .application = &program,
				   .image = &library };

	(void)state;
	assert_ptr_equal(pp_subject_of(&group).application, &library);
	group.separate = OP_SEPARATE_LIB;
	assert_ptr_equal(pp_subject_of(&group).application, &program);
	group.image = &kernel;
	assert_ptr_equal(pp_subject_of(&group).application, &kernel);
	group.separate |= OP_SEPARATE_KERNEL;
	assert_ptr_equal(pp_subject_of(&group).application, &program);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(summary_layout),
		cmocka_unit_test(symbol_layout),
		cmocka_unit_test(rates_are_scaled_to_the_highest),
		cmocka_unit_test(two_axes_conflict),
		cmocka_unit_test(unseparated_code_is_its_own_application),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
