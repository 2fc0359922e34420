/* SPDX-License-Identifier: GPL-2.0-or-later */
/* opcontrol: sets up, starts and stops the profiler. */
#include <errno.h>

#include "libutil/progress.h"
#include "libutil/text.h"
#include "utils/opcontrol/verbs.h"

#define PROGRAM "opcontrol"

static struct op_error *run(char *const *words)
{
	const struct op_warnings warnings = op_warnings_to_stderr(PROGRAM);
	OP_AUTO(command_release) struct command command = { 0 };
	OP_AUTO(call_release)
	struct call call = { .command = &command, .warnings = &warnings };

	OP_TRY(command_parse(words, &command));
	if (!(command.verb->traits & VERB_STANDS_ALONE)) {
		op_progress_stage(command.verb->name);
		op_progress_begin(PROGRAM);
		OP_TRY(call_prepare(&call));
	}
	if (command.verb->traits & VERB_TAKES_LABELS)
		OP_TRY(store_labels(&call));
	OP_TRY(command.verb->run(&call));
	if (command.verb->traits & VERB_STARTS)
		OP_TRY(store_labels(&call));
	if (fflush(stdout) != 0 || ferror(stdout))
		return op_error_new(errno, NULL,
				    "cannot write to standard output");
	return NULL;
}

/* Scripts look for these at the very start of a line. */
static bool is_classic(const struct op_error *err)
{
	static const char *const beginnings[] = {
		"Couldn't start oprofiled.",
		"Kernel doesn't support oprofile",
		"Unable to complete dump",
		"Unknown option",
	};

	for (size_t i = 0; i < OP_COUNT(beginnings); i++)
		if (op_skip_prefix(err->cause, beginnings[i]))
			return true;
	return false;
}

int main(int argc, char **argv)
{
	if (argc < 2) {
		command_print_usage(stderr);
		return EXIT_SUCCESS;
	}

	struct op_error *err = run(argv + 1);
	return op_error_exit_status(err && is_classic(err) ? NULL : PROGRAM,
				    err);
}
