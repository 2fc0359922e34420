/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the JSON, CSV and XML writers make of awkward text. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "pp/format/csv_writer.h"
#include "pp/format/json_writer.h"
#include "pp/format/xml_writer.h"

static void csv(FILE *out, const char *text)
{
	pp_csv_text(&(struct pp_csv){ .out = out }, text);
}

static void json(FILE *out, const char *text)
{
	pp_json_text(&(struct pp_json){ .out = out }, NULL, text);
}

static void csv_numbers(FILE *out, const char *text)
{
	struct pp_csv writer = { .out = out };

	pp_csv_text(&writer, text);
	pp_csv_real(&writer, -1.5);
	pp_csv_real(&writer, INFINITY);
	pp_csv_number(&writer, UINT64_MAX);
	pp_csv_end_record(&writer);
}

static void json_numbers(FILE *out, const char *key)
{
	struct pp_json writer = { .out = out };

	pp_json_object(&writer, NULL);
	pp_json_array(&writer, key);
	pp_json_address(&writer, NULL, UINT64_MAX);
	pp_json_real(&writer, NULL, NAN);
	assert_null(pp_json_finish(&writer));
}

static struct text_case {
	const char *name;
	void (*write)(FILE *out, const char *text);
	const char *text, *written;
} cases[] = {
	{ "csv: signs inside stay", csv, "operator-=", "operator-=" },
	{ "csv: quoting", csv, "f(a, \"b\")", "\"f(a, \"\"b\"\")\"" },
	{ "csv: equals", csv, "=1", "'=1" },
	{ "csv: plus", csv, "+1", "'+1" },
	{ "csv: minus", csv, "-1", "'-1" },
	{ "csv: at", csv, "@A", "'@A" },
	{ "csv: full width", csv, "\uff1d1", "'\uff1d1" },
	{ "csv: after blanks", csv, "  =1", "'  =1" },
	{ "csv: leading tab", csv, "\ta", "\"'\ta\"" },
	{ "csv: leading CR", csv, "\r=1", "\"'\r'=1\"" },
	{ "csv: after a semicolon", csv, "a; =1;b", "\"a;' =1;b\"" },
	{ "csv: behind a quote", csv, "a;\"=1", "\"a;'\"\"=1\"" },
	{ "csv: after a line break", csv, "a\n@b", "\"a\n'@b\"" },
	{ "csv: controls", csv, "\033[m\xc2\x9b", "\\x1b[m\\xc2\\x9b" },
	{ "csv: numbers stay numbers", csv_numbers, NULL,
	  ",-1.5,,18446744073709551615\r\n" },
	{ "json: null", json, NULL, "null" },
	{ "json: escapes", json, "/\"\\\n\001", "\"/\\\"\\\\\\n\\u0001\"" },
	{ "json: valid UTF-8", json, "\u00e9\u20ac\U0001f600",
	  "\"\u00e9\u20ac\U0001f600\"" },
	{ "json: cut character", json, "\xe2\x82", "\"\\\\xe2\\\\x82\"" },
	{ "json: numbers", json_numbers, "a",
	  "{\n \"a\":[\n  \"0xffffffffffffffff\",\n  null]\n}\n" },
	{ "xml: markup", pp_xml_text, "<&>\"'", "&lt;&amp;&gt;&quot;&apos;" },
	{ "xml: controls", pp_xml_text, "\001\n\177", "\\x01\\x0a\\x7f" },
	{ "xml: overlong", pp_xml_text, "\xc1\xa1", "\\xc1\\xa1" },
	{ "xml: surrogate", pp_xml_text, "\xed\xa0\x80", "\\xed\\xa0\\x80" },
	{ "xml: U+FFFF", pp_xml_text, "\xef\xbf\xbf", "\\xef\\xbf\\xbf" },
	{ "xml: past Unicode", pp_xml_text, "\xf4\x90\x80\x80",
	  "\\xf4\\x90\\x80\\x80" },
};

static void check_text(void **state)
{
	const struct text_case *c = *state;
	OP_AUTO(free) char *written = NULL;
	size_t size = 0;
	FILE *out = open_memstream(&written, &size);

	assert_non_null(out);
	c->write(out, c->text);
	assert_int_equal(fclose(out), 0);
	assert_string_equal(written, c->written);
}

int main(void)
{
	struct CMUnitTest tests[OP_COUNT(cases)];

	for (size_t i = 0; i < OP_COUNT(cases); i++)
		tests[i] = (struct CMUnitTest){ .name = cases[i].name,
						.test_func = check_text,
						.initial_state = &cases[i] };
	return cmocka_run_group_tests(tests, NULL, NULL);
}
