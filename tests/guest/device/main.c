// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * device-test control|counters|samples|files [PATTERN]: tests of oprofile.ko
 * through its device. It takes CPUs offline and mounts file systems, so it is
 * for a throw-away guest with two CPUs and the module loaded.
 */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "reader.h"

static bool is_in_guest(void)
{
	char name[16] = "";

	gethostname(name, sizeof(name) - 1);
	return !strcmp(name, "guest");
}

int main(int argc, char **argv)
{
	const struct {
		const char *name;
		const struct CMUnitTest *tests;
		size_t count;
	} groups[] = {
		{ "control", control_tests, nr_control_tests },
		{ "counters", counter_tests, nr_counter_tests },
		{ "samples", sample_tests, nr_sample_tests },
		{ "files", file_tests, nr_file_tests },
	};

	if (!is_in_guest() || chdir("/tmp")) {
		fputs("device-test: run this under guest-run\n", stderr);
		return 1;
	}
	if (argc > 2)
		cmocka_set_test_filter(argv[2]);
	for (size_t i = 0; i < sizeof(groups) / sizeof(*groups); i++)
		if (argc > 1 && !strcmp(argv[1], groups[i].name))
			return !!_cmocka_run_group_tests(argv[1],
							 groups[i].tests,
							 groups[i].count, NULL,
							 NULL);
	fputs("usage: device-test control|counters|samples|files [PATTERN]\n",
	      stderr);
	return 1;
}
