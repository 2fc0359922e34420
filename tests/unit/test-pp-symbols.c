/* SPDX-License-Identifier: GPL-2.0-or-later */
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

#include "pp/symbols/answer.h"
#include "pp/symbols/cover.h"
#include "pp/symbols/demangle.h"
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

static void assert_shown(const char *name, enum pp_demangle style,
			 const char *expected)
{
	struct pp_symbol symbol = { .name = name };

	assert_string_equal(pp_symbol_shown(&symbol, style), expected);
	free(symbol.shown);
}

static void languages_are_demangled(void **state)
{
	static const char *const cases[][2] = {
		{ "_ZN1a1fEi", "a::f(int)" },
		{ "_ZN1a1fEi.cold", "a::f(int) [clone .cold]" },
		{ "_Znwm@plt", "operator new(unsigned long)@plt" },
		{ "_ZN4core3fmt5write17h0123456789abcdefE",
		  "core::fmt::write" },
		{ "_ZN3app12Foo$LT$T$GT$3run17h0123456789abcdefE.llvm.12",
		  "app::Foo<T>::run" },
		{ "_RNvNtCs1234_7mycrate3foo3bar", "mycrate::foo::bar" },
		{ "_RINvCs1234_7mycrate4sizemE", "mycrate::size::<u32>" },
		{ "_Zbroken", "_Zbroken" },
	};

	(void)state;
	for (size_t i = 0; i < OP_COUNT(cases); i++)
		assert_shown(cases[i][0], PP_DEMANGLE_NORMAL, cases[i][1]);
	assert_shown(
		"_Z1fB5cxx11NSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE",
		PP_DEMANGLE_SMART, "f(string)");
	assert_shown("_Z1fNSt3__16vectorIiNS_9allocatorIiEEEE",
		     PP_DEMANGLE_SMART, "f(vector<int>)");
}

/* Each type is a pair of the one before, so the last has 2^35 parts. */
static void put_doubling_types(FILE *out)
{
	fputs("1aIiiE", out);
	for (const char *digit = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXY"; *digit;
	     digit++)
		fprintf(out, "S_IS%c_S%c_E", *digit, *digit);
}

static void assert_stays(const char *before, void (*put)(FILE *),
			 const char *after)
{
	OP_AUTO(free) char *name = NULL;
	size_t size;
	FILE *out = open_memstream(&name, &size);

	fputs(before, out);
	put(out);
	fputs(after, out);
	fclose(out);
	assert_shown(name, PP_DEMANGLE_SMART, name);
}

static void put_deep_nesting(FILE *out)
{
	for (int i = 0; i < 1000000; i++)
		putc('P', out);
}

static void endless_names_stay_mangled(void **state)
{
	/* It binds 62^10 lifetimes, in a part that is not printed. */
	const char *silent = "_RNvC1a1fINvC1a1gFGZZZZZZZZZZ_EuE";

	(void)state;
	assert_stays("_Z1f", put_doubling_types, "");
	assert_stays("_Z1f", put_deep_nesting, "i");
	assert_stays("_RINvC1a1f", put_deep_nesting, "uE");
	assert_shown(silent, PP_DEMANGLE_NORMAL, silent);
	assert_shown(silent, PP_DEMANGLE_NORMAL, silent);
	assert_shown("_Z1fv", PP_DEMANGLE_NORMAL, "f()");
}

static const struct pp_candidate candidates[] = {
	{ "inner", 120, 10, .binding = PP_LOCAL },
	{ "outer", 100, 50, .binding = PP_GLOBAL },
	{ "label", 160, 0, .binding = PP_GLOBAL },
	{ "__read", 200, 8, .binding = PP_GLOBAL },
	{ "read", 200, 8, .binding = PP_WEAK },
	{ "r", 200, 8, .binding = PP_LOCAL },
	{ "unsampled", 300, 8, .binding = PP_GLOBAL },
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

static void check_range(struct pp_cover *cover, uint64_t address, uint64_t size)
{
	bool holds = false;

	op_vec_for_each(place, &cover->image->places)
		holds |= place->address >= address &&
			 place->address - address < size;
	assert_int_equal(pp_cover_wants(cover, address, size), holds);
}

static void a_range_is_wanted_only_with_a_place(void **state)
{
	static const uint64_t offsets[] = { 9,	 10,  11,  40,
					    200, 201, 255, UINT64_MAX };

	(void)state;
	for (size_t count = 0; count <= OP_COUNT(offsets); count++) {
		struct pp_image image = { .record = &(struct odb_image){ 0 } };
		OP_AUTO(pp_cover_release)
		struct pp_cover cover = { .image = &image };

		for (size_t i = 0; i < count; i++)
			assert_true(pp_image_want(&image, offsets[i]));
		assert_null(pp_image_make_places(&image));
		assert_null(pp_cover_begin_at(&cover, 0));
		for (uint64_t size = 0; size < 40; size++) {
			for (uint64_t at = -50; at != 300; at++)
				check_range(&cover, at, size);
			for (uint64_t at = 300; at--;)
				check_range(&cover, at, size);
		}
		pp_image_release(&image);
	}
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
	struct pp_jobs jobs = {
		.count = JOBS, .work = work, .done = done, .context = &seen
	};

	(void)state;
	assert_null(pp_jobs_run(&jobs));
	assert_int_equal(seen, (1ULL << JOBS) - 1);
}

enum {
	MANY_JOBS = 300
};

struct census {
	unsigned int answers[MANY_JOBS];
	struct op_tally workers;
};

static void tell_pid(void *context, size_t job, FILE *out)
{
	const uint64_t answer[] = { job, (uint64_t)getpid() };

	(void)context;
	fwrite(answer, sizeof(answer), 1, out);
	fflush(out);
	if (job % 100 == DYING_JOB)
		raise(SIGKILL);
}

static void count_pid(void *context, size_t job, char *text, size_t size,
		      int fatal_signal)
{
	struct census *census = context;
	uint64_t answer[2];

	assert_int_equal(fatal_signal, job % 100 == DYING_JOB ? SIGKILL : 0);
	assert_int_equal(size, sizeof(answer));
	memcpy(answer, text, sizeof(answer));
	free(text);
	assert_int_equal(answer[0], job);
	assert_true(op_tally_add(&census->workers, answer[1], 1));
	census->answers[job]++;
}

static void many_jobs_share_workers_but_not_deaths(void **state)
{
	struct census census = { 0 };
	struct pp_jobs jobs = { .count = MANY_JOBS,
				.work = tell_pid,
				.done = count_pid,
				.context = &census };

	(void)state;
	assert_null(pp_jobs_run(&jobs));
	for (size_t job = 0; job < MANY_JOBS; job++)
		assert_int_equal(census.answers[job], 1);
	assert_in_range(census.workers.count, 2, MANY_JOBS / 3);
	op_tally_release(&census.workers);
}

enum {
	SPINNING_JOB,
	GREEDY_JOB,
	MEMORY_BYTES = 16 << 20
};

static void overreach(void *context, size_t job, FILE *out)
{
	(void)context;
	for (volatile bool spin = job == SPINNING_JOB; spin;)
		continue;

	void *volatile memory = malloc(16UL * MEMORY_BYTES);
	fputs(memory ? "granted" : "refused", out);
	free(memory);
}

static void overreached(void *context, size_t job, char *text, size_t size,
			int fatal_signal)
{
	assert_int_equal(fatal_signal, job == SPINNING_JOB ? SIGXCPU : 0);
	if (job == GREEDY_JOB)
		assert_memory_equal(text, "refused", strlen("refused"));
	*(size_t *)context += size;
	free(text);
}

static void workers_have_bounds(void **state)
{
	size_t bytes = 0;
	struct pp_jobs jobs = { .count = 2,
				.work = overreach,
				.done = overreached,
				.context = &bytes,
				.cpu_seconds = 1,
				.memory_bytes = MEMORY_BYTES };

	(void)state;
	assert_null(pp_jobs_run(&jobs));
	assert_int_equal(bytes, strlen("refused"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(smart_names),
		cmocka_unit_test(languages_are_demangled),
		cmocka_unit_test(endless_names_stay_mangled),
		cmocka_unit_test(workers_have_bounds),
		cmocka_unit_test(a_symbol_covers_only_its_size),
		cmocka_unit_test(a_range_is_wanted_only_with_a_place),
		cmocka_unit_test(a_cut_answer_names_nothing),
		cmocka_unit_test(a_dying_worker_costs_only_its_job),
		cmocka_unit_test(many_jobs_share_workers_but_not_deaths),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
