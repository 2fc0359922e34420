/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The parsers of perf maps and jitdumps, on good and bad bytes. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <inttypes.h>
#include <string.h>

#include "daemon/jit/parse.h"

#define FOUND_MAX 256

static void describe(void *text, const struct odb_code *code, uint64_t time_ns)
{
	size_t used = strlen(text);

	snprintf((char *)text + used, FOUND_MAX - used,
		 "%" PRIx64 "+%" PRIx64 "@%" PRIu64 " %.*s;", code->address,
		 code->size, time_ns, (int)code->name_size, code->name ?: "");
}

static void perf_map_lines(void **state)
{
	static const struct {
		const char *text, *found;
	} cases[] = {
		{ "7f10 2a JS:*f a.js:1\n", "7f10+2a@0 JS:*f a.js:1;" },
		{ "0x00007F10 0x002a void A.b()\r\n", "7f10+2a@0 void A.b();" },
		{ "10 1 whole\n20 1 unfinis", "10+1@0 whole;" },
		{ "junk\n\n10 1\n-10 1 a\n10 0 b\n20 1 c\n", "20+1@0 c;" },
		{ "10000000000000010 1 long\nffffffffffffffff 2 wraps\n", "" },
	};

	(void)state;
	for (size_t i = 0; i < OP_COUNT(cases); i++) {
		char found[FOUND_MAX] = "";
		struct opd_jit_parser parser = { .found = describe,
						 .context = found };
		const char *text = cases[i].text;

		assert_int_equal(
			opd_parse_perf_map(&parser,
					   odb_cursor_of(text, strlen(text))),
			strrchr(text, '\n') + 1 - text);
		assert_string_equal(found, cases[i].found);
	}
}

/* A header; a load of "f"; a record of another type; a move. */
static const uint64_t dump[] = {
	0x14a695444, 40,
	0,	     0,
	0,	     64ULL << 32,
	5,	     0,
	0x10,	     0x10,
	6,	     1,
	'f',	     16ULL << 32 | 9,
	6,	     64ULL << 32 | 1,
	7,	     0,
	0x20,	     0x10,
	0x20,	     6,
	1,
};

static void jitdump_may_be_cut_anywhere(void **state)
{
	(void)state;
	for (size_t cut = 0; cut <= sizeof(dump); cut++) {
		char found[FOUND_MAX] = "";
		struct opd_jit_parser parser = { .found = describe,
						 .context = found };
		uint64_t done =
			opd_parse_jitdump(&parser, odb_cursor_of(dump, cut));

		done += opd_parse_jitdump(&parser,
					  odb_cursor_of((char *)dump + done,
							sizeof(dump) - done));
		assert_int_equal(done, sizeof(dump));
		assert_string_equal(found, "10+6@5 f;10+6@7 ;20+6@7 ;");
	}
}

static void unsound_jitdump_is_given_up(void **state)
{
	/* The magic, the header's size, and the size of the load. */
	static const uint64_t faults[][2] = { { 0, 0x14a695445 },
					      { 1, 8 },
					      { 5, 24ULL << 32 } };

	(void)state;
	for (size_t i = 0; i < OP_COUNT(faults); i++) {
		char found[FOUND_MAX] = "";
		struct opd_jit_parser parser = { .found = describe,
						 .context = found };
		uint64_t bad[OP_COUNT(dump)];

		memcpy(bad, dump, sizeof(bad));
		bad[faults[i][0]] = faults[i][1];
		opd_parse_jitdump(&parser, odb_cursor_of(bad, sizeof(bad)));
		assert_true(parser.broken);
		assert_string_equal(found, "");
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(perf_map_lines),
		cmocka_unit_test(jitdump_may_be_cut_anywhere),
		cmocka_unit_test(unsound_jitdump_is_given_up),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
