/* SPDX-License-Identifier: GPL-2.0-or-later */
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

#include "pp/symbols/answer.h"
#include "pp/symbols/cover.h"
#include "pp/symbols/shorten.h"
#include "pp/symbols/workers.h"

#define STRING \
	"std::__cxx11::basic_string<char, std::char_traits<char>, std::allocator<char> >"

static void smart_names(void **state)
{
	static const char *const cases[][2] = {
		{ "(anonymous namespace)::f(long)", "f(long)" },
		{ "f(" STRING " const&)", "f(__cxx11::string const&)" },
		{ "f(std::map<int, long, std::less<int>, std::allocator<std::pair<int const, long> > >&)",
		  "f(map<int, long>&)" },
		{ "std::vector<" STRING ", std::allocator<" STRING
		  " > >::clear()",
		  "vector<__cxx11::string>::clear()" },
		{ "std::set<int, std::greater<int>, std::allocator<int> >",
		  "set<int, greater<int>>" },
		{ "std::vector<void (*)(int, int), std::allocator<void (*)(int, int)> >",
		  "vector<void (*)(int, int)>" },
		{ "std::operator<< <int>(std::basic_ostream<wchar_t, std::char_traits<wchar_t> >&)",
		  "operator<< <int>(wostream&)" },
		{ "my::vector<int, std::allocator<int> >",
		  "my::vector<int, allocator<int>>" },
		{ "mystd::f(my::std::g)", "mystd::f(my::std::g)" },
		{ ">)<(, ", ">)<(, " },
	};

	(void)state;
	for (size_t i = 0; i < OP_COUNT(cases); i++) {
		OP_AUTO(free) char *name = strdup(cases[i][0]);

		pp_shorten(name);
		assert_string_equal(name, cases[i][1]);
	}
}

static const struct pp_candidate candidates[] = {
	{ "inner", 120, 10, PP_LOCAL },	    { "outer", 100, 50, PP_GLOBAL },
	{ "label", 160, 0, PP_GLOBAL },	    { "__read", 200, 8, PP_GLOBAL },
	{ "read", 200, 8, PP_WEAK },	    { "r", 200, 8, PP_LOCAL },
	{ "unsampled", 300, 8, PP_GLOBAL },
};

static const struct {
	uint64_t offset;
	const char *name;
} expected[] = {
	{ 99, "(no symbols)" },	 { 100, "outer" },
	{ 125, "inner" },	 { 130, "outer" },
	{ 150, "(no symbols)" }, { 160, "(no symbols)" },
	{ 207, "read" },	 { 208, "(no symbols)" },
};

static void make_places(struct pp_image *image)
{
	static const struct odb_image record = { .path = "/bin/program" };

	image->record = &record;
	for (size_t i = 0; i < OP_COUNT(expected); i++)
		assert_true(pp_image_want(image, expected[i].offset));
	assert_null(pp_image_make_places(image));
}

/* Give @image the answer that a worker would; returns its size. */
static size_t answer(struct pp_image *image)
{
	struct pp_image copy = { 0 };
	OP_AUTO(pp_cover_release) struct pp_cover cover = { .image = &copy };
	size_t size;

	make_places(image);
	make_places(&copy);
	op_vec_for_each(place, &copy.places)
		assert_true(pp_cover_add(&cover, place));
	pp_cover_begin(&cover);
	for (size_t i = 0; i < OP_COUNT(candidates); i++)
		assert_true(pp_cover_offer(&cover, &candidates[i]));
	assert_null(pp_cover_finish(&cover));

	FILE *out = open_memstream(&image->strings, &size);
	pp_answer_write(out, &copy);
	fclose(out);
	pp_image_release(&copy);
	return size;
}

static void a_symbol_covers_only_its_size(void **state)
{
	struct pp_image image = { 0 };

	(void)state;
	assert_null(pp_answer_read(&image, answer(&image), NULL));
	for (size_t i = 0; i < OP_COUNT(expected); i++) {
		size_t symbol =
			pp_image_place(&image, expected[i].offset)->symbol;

		assert_string_equal(image.symbols.at[symbol].name,
				    expected[i].name);
	}
	assert_int_equal(image.symbols.count, 4);
	pp_image_release(&image);
}

static void a_cut_answer_names_nothing(void **state)
{
	(void)state;
	for (size_t cut = 1, size = 1; cut <= size; cut++) {
		struct pp_image image = { 0 };

		size = answer(&image);

		OP_AUTO(op_error_free)
		struct op_error *err = pp_answer_read(&image, size - cut, NULL);
		assert_non_null(err);
		op_vec_for_each(place, &image.places)
			assert_int_equal(place->symbol, PP_NO_SYMBOL);
		pp_image_release(&image);
	}
}

enum {
	JOBS = 40,
	DYING_JOB = 7,
	BYTES_PER_JOB = 5000
};

static void work(void *context, size_t job, FILE *out)
{
	(void)context;
	if (job == DYING_JOB)
		raise(SIGKILL);
	fprintf(out, "%*s", (int)job * BYTES_PER_JOB, "");
}

static void done(void *context, size_t job, char *text, size_t size,
		 int fatal_signal)
{
	assert_int_equal(fatal_signal, job == DYING_JOB ? SIGKILL : 0);
	assert_int_equal(size, job == DYING_JOB ? 0 : job * BYTES_PER_JOB);
	*(uint64_t *)context ^= 1ULL << job;
	free(text);
}

static void a_dying_worker_costs_only_its_job(void **state)
{
	uint64_t seen = 0;
	struct pp_jobs jobs = { JOBS, work, done, &seen };

	(void)state;
	assert_null(pp_jobs_run(&jobs));
	assert_int_equal(seen, (1ULL << JOBS) - 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(smart_names),
		cmocka_unit_test(a_symbol_covers_only_its_size),
		cmocka_unit_test(a_cut_answer_names_nothing),
		cmocka_unit_test(a_dying_worker_costs_only_its_job),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
