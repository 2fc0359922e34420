/* SPDX-License-Identifier: GPL-2.0-or-later */
/* oparchive: takes sessions elsewhere, to another machine or to a fleet. */
#include "libutil/file.h"
#include "libutil/progress.h"
#include "libutil/text.h"
#include "pp/archive/archive.h"
#include "pp/fleet/task.h"
#include "pp/format/verbose.h"
#include "pp/select/options.h"
#include "pp/select/window.h"

#define PROGRAM "oparchive"

struct request {
	struct pp_query query;
	char *directory;
	bool list, sources;
	struct pp_fleet_task fleet;
};

#define REQUEST(field) offsetof(struct request, field)

static const struct pp_option options[] = {
	{ "output-directory", 'o', "DIR", "the archive to write",
	  REQUEST(directory), pp_set_text },
	{ "exclude-dependent", 'x', NULL, "leave out libraries and the kernel",
	  REQUEST(query.exclude_dependent), NULL },
	{ "list-files", 'l', NULL, "print what would be taken; write nothing",
	  REQUEST(list), NULL },
	{ "sources", 0, NULL, "take the sampled source files too",
	  REQUEST(sources), NULL },
	{ 0 },
};

static struct op_error *check_fleet(struct request *request)
{
	struct pp_query *query = &request->query;

	if (request->directory || request->list || request->sources ||
	    query->exclude_dependent)
		return op_error_new(
			0, "run oparchive once for each",
			"the options for an archive are incompatible with those for a fleet");
	return query->session_dir ? NULL : pp_query_default_dir(query);
}

static struct op_error *parse(struct pp_command *command,
			      struct request *request)
{
	struct pp_query *query = &request->query;
	const struct pp_option_group groups[] = {
		{ options, request },
		{ pp_fleet_options, &request->fleet },
		{ pp_location_options, query },
	};

	OP_TRY(pp_command_parse(command, groups, OP_COUNT(groups),
				&query->spec));
	if (command->answered)
		return NULL;
	OP_TRY(pp_fleet_task_check(&request->fleet));
	if (pp_fleet_task_is_given(&request->fleet))
		return check_fleet(request);
	if (pp_spec_is_saved(&query->spec))
		return op_error_new(
			0,
			"copy the file as it is; for the binaries too, archive the session that it was saved from",
			"a saved profile needs no archive");
	if (!request->directory && !request->list)
		return op_error_new(0, "give one with --output-directory",
				    "no directory to write the archive to");
	return pp_options_choose_directory(command, query);
}

static struct op_error *print_list(const struct op_strings *paths)
{
	op_vec_for_each(path, paths) {
		op_print_text(stdout, *path);
		putchar('\n');
	}
	return op_output_flush(stdout, "standard output");
}

static struct op_error *make(const struct request *request)
{
	struct op_warnings warnings =
		op_warnings_to_stderr(PROGRAM ": warning");
	OP_AUTO(pp_archive_release)
	struct pp_archive archive = { .query = &request->query,
				      .warnings = &warnings,
				      .sources = request->sources };

	if (pp_fleet_task_is_given(&request->fleet))
		return pp_fleet_task_run(&request->fleet, &request->query, &warnings, stdout) ?:
			       op_output_flush(stdout, "standard output");
	OP_TRY(pp_archive_make(&archive,
			       request->list ? NULL : request->directory));
	pp_windows_print(stderr, PROGRAM ": ", &archive.profile.sessions);
	pp_verbose_print(stderr, &archive.profile, request->query.verbose);
	return print_list(&archive.listed);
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
	struct op_error *err = parse(&command, &request);

	if (!err && !command.answered)
		err = make(&request);
	pp_query_release(&request.query);
	pp_fleet_task_release(&request.fleet);
	free(request.directory);
	return op_error_exit_status(PROGRAM, err);
}
