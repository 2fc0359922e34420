/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Settings and events, as a daemonrc gives them and gets them back. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "libop/daemonrc.h"
#include "libutil/text.h"

#define DEFAULTS \
	"FREQUENCY=1000\nNR_CHOSEN=0\nSEPARATE_LIB=1\nSEPARATE_KERNEL=1\nSEPARATE_THREAD=0\nSEPARATE_CPU=0\n"

/* @text is rewritten so as to begin with @rewritten, or else has the @fault. */
static struct file_case {
	const char *name, *text, *rewritten, *fault;
	int warnings;
} cases[] = {
	{ "empty is the defaults", "", .rewritten = DEFAULTS },
	{ "mark, CRLF, CR and no line end",
	  "\xef\xbb\xbf"
	  "BUF_SIZE=1\r\nCALLGRAPH=2\rFREQUENCY=3",
	  .rewritten = "BUF_SIZE=1\nCALLGRAPH=2\nFREQUENCY=3\n" },
	{ "export, blanks and quotes", "\texport  BUF_SIZE = \"0x10\" ;\n",
	  .rewritten = "BUF_SIZE=16\n" },
	{ "comments stay", "# a\n\nBUF_SIZE=1 # b\nCALLGRAPH=0 # c\n",
	  .rewritten = "# a\n\nBUF_SIZE=1 # b\n# c\n" },
	{ "a bare path has blanks and #", "SESSION_DIR=/a b#c  ",
	  .rewritten = "SESSION_DIR='/a b#c'\n" },
	{ "the last line counts", "BUF_SIZE=x\nBUF_SIZE=2\n",
	  .rewritten = "BUF_SIZE=2\n" DEFAULTS },
	{ "unknown keys stay", "COLOUR=red\n", .rewritten = "COLOUR=red\n",
	  .warnings = 1 },
	{ "old separate keys",
	  "SEPARATE_LIB_SAMPLES=0\nSEPARATE_KERNEL_SAMPLES=1",
	  .rewritten = "SEPARATE_LIB=1\nSEPARATE_KERNEL=1\n" },
	{ "events need no count", "CHOSEN_EVENTS[0]=A:1",
	  .rewritten = "CHOSEN_EVENTS_0=A:1\nFREQUENCY=1000\nNR_CHOSEN=1\n" },
	{ "surplus events become comments", "CHOSEN_EVENTS_0=A:1\nNR_CHOSEN=0",
	  .rewritten = "# CHOSEN_EVENTS_0=A:1\n", .warnings = 1 },
	{ "missing events are noticed", "NR_CHOSEN=2",
	  .rewritten = "NR_CHOSEN=0\n", .warnings = 1 },
	{ "a vmlinux may have gone", "VMLINUX=/gone\nKERNEL_RANGE=a,b",
	  .rewritten = "VMLINUX=/gone\nKERNEL_RANGE=a,b\n" },
	{ "a comma in an image", "IMAGE_FILTER=/a\\,b,/c",
	  .rewritten = "IMAGE_FILTER='/a\\,b,/c'\n" },
	{ "no assignment", "\nhello", .fault = "rc:2: 'hello' is not" },
	{ "open quote", "VMLINUX='/a", .fault = "not closed" },
	{ "variable", "VMLINUX=\"$HOME/a\"", .fault = "never run" },
	{ "tilde", "SESSION_DIR=~/a", .fault = "never run" },
	{ "cut escape", "VMLINUX=$'\\x", .fault = "unknown escape" },
	{ "negative number", "BUF_SIZE=-1", .fault = "bad value '-1'" },
	{ "bad switch", "PRIVATE=maybe", .fault = "bad value 'maybe'" },
	{ "backward range", "KERNEL_RANGE=b,a", .fault = "bad value" },
	{ "zero count", "CHOSEN_EVENTS_0=A:0", .fault = "must be positive" },
	{ "event counts nowhere", "CHOSEN_EVENTS_0=A:1:0:0:0",
	  .fault = "both" },
	{ "six fields", "CHOSEN_EVENTS_0=A:1:0:1:1:1", .fault = "too many" },
};

static void count_warning(void *count, const struct op_error *warning)
{
	(void)warning;
	++*(int *)count;
}

static const char *first_fault(const struct op_daemonrc *rc)
{
	op_vec_for_each(line, &rc->lines)
		if (line->fault)
			return line->fault->cause;
	return "";
}

static void check_file(void **state)
{
	const struct file_case *c = *state;
	int count = 0;
	const struct op_warnings warnings = { count_warning, &count };
	OP_AUTO(op_daemonrc_release) struct op_daemonrc rc = { 0 };
	OP_AUTO(free) char *text = NULL;

	assert_null(op_daemonrc_parse("rc", c->text, strlen(c->text), &warnings,
				      &rc));
	assert_int_equal(count, c->warnings);
	if (c->fault) {
		assert_non_null(strstr(first_fault(&rc), c->fault));
		return;
	}
	assert_string_equal(first_fault(&rc), "");
	assert_null(op_daemonrc_format(&rc, &text));
	if (!op_skip_prefix(text, c->rewritten))
		fail_msg("rewritten as:\n%s", text);
}

static void check_path_survives(const char *path)
{
	OP_AUTO(op_daemonrc_release) struct op_daemonrc written = { 0 };
	OP_AUTO(op_daemonrc_release) struct op_daemonrc back = { 0 };
	OP_AUTO(free) char *text = NULL;

	assert_null(op_settings_set(&written.settings, "session-dir", path));
	assert_null(op_daemonrc_format(&written, &text));
	assert_null(op_daemonrc_parse("rc", text, strlen(text), NULL, &back));
	assert_string_equal(back.settings.session_dir, path);
}

static void every_pair_of_bytes_survives_in_a_path(void **state)
{
	(void)state;
	for (int a = 1; a < 256; a++)
		for (int b = 1; b < 256; b++)
			if (a != '/' && b != '/')
				check_path_survives(
					(char[]){ '/', (char)a, (char)b, 0 });
}

int main(void)
{
	struct CMUnitTest tests[1 + OP_COUNT(cases)] = { cmocka_unit_test(
		every_pair_of_bytes_survives_in_a_path) };

	for (size_t i = 0; i < OP_COUNT(cases); i++)
		tests[1 + i] =
			(struct CMUnitTest){ .name = cases[i].name,
					     .test_func = check_file,
					     .initial_state = &cases[i] };
	return cmocka_run_group_tests(tests, NULL, NULL);
}
