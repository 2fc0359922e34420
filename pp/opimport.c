/* SPDX-License-Identifier: GPL-2.0-or-later */
/* opimport: converts a classic sample file, or whole classic sessions. */
#include <errno.h>
#include <sys/stat.h>

#include "libdb/block.h"
#include "libutil/progress.h"
#include "libutil/text.h"
#include "pp/import/import.h"
#include "pp/select/command.h"

#define PROGRAM "opimport"
#define USAGE "run " PROGRAM " [--abi FILE] --output OUTPUT INPUT"

struct request {
	char *abi, *output;
	bool force, verbose;
};

#define REQUEST(field) offsetof(struct request, field)

static const struct pp_option options[] = {
	{ "abi", 'a', "FILE", "the abi file of the machine that recorded",
	  REQUEST(abi), pp_set_text },
	{ "output", 'o', "PATH", "the file, or session directory, to write",
	  REQUEST(output), pp_set_text },
	{ "force", 'f', NULL, "convert a file that has this machine's layout",
	  REQUEST(force), NULL },
	{ "verbose", 'V', NULL, "say what was converted", REQUEST(verbose),
	  NULL },
	{ .help = "[OPTION...] INPUT" },
};

static struct op_error *convert(const struct request *request,
				const char *input)
{
	struct op_warnings warnings =
		op_warnings_to_stderr(PROGRAM ": warning");
	struct odb_classic_layout abi;
	struct pp_import import = { .input = input,
				    .output = request->output,
				    .abi = request->abi ? &abi : NULL,
				    .force = request->force,
				    .log = request->verbose ? stderr : NULL,
				    .warnings = &warnings };
	struct stat status;

	if (odb_is_saved_profile(op_skip_prefix(input, "profile:") ?: input))
		return op_error_new(
			0, "give it to opreport as it is, on any machine",
			"%s is a saved profile, which needs no conversion",
			input);
	op_progress_stage("converting");
	if (request->abi)
		OP_TRY(odb_classic_layout_read(request->abi, &abi));
	if (stat(input, &status) < 0)
		return op_error_new(errno, "give a sample file or a session",
				    "cannot open %s", input);
	return S_ISDIR(status.st_mode) ? pp_import_sessions(&import) :
					 pp_import_file(&import);
}

static struct op_error *run(struct pp_command *command, struct request *request)
{
	const struct pp_option_group group = { options, request };
	OP_AUTO(op_strings_release) struct op_strings inputs = { 0 };

	OP_TRY(pp_command_read(command, &group, 1, &inputs));
	if (command->answered)
		return NULL;
	if (inputs.count != 1)
		return op_error_new(0, USAGE, "exactly one input is needed");
	if (!request->output)
		return op_error_new(0, USAGE, "no output is named");
	return convert(request, inputs.at[0]);
}

int main(int argc, const char **argv)
{
	op_progress_begin(PROGRAM);

	struct pp_command command = { .program = PROGRAM,
				      .argc = argc,
				      .argv = argv,
				      .out = stdout,
				      .log = stderr };
	struct request request = { 0 };
	struct op_error *err = run(&command, &request);

	free(request.abi);
	free(request.output);
	return op_error_exit_status(PROGRAM, err);
}
