/* SPDX-License-Identifier: GPL-2.0-or-later */
/* opgprof: the samples of one image as a gmon.out, for gprof. */
#include "libutil/progress.h"
#include "pp/format/verbose.h"
#include "pp/model/gprof.h"
#include "pp/model/load.h"
#include "pp/select/options.h"
#include "pp/select/window.h"

#define PROGRAM "opgprof"

struct request {
	struct pp_query query;
	double threshold;
	char *output_file;
};

static const struct pp_option options[] = {
	{ "output-filename", 'o', "FILE", "write here, not to gmon.out",
	  offsetof(struct request, output_file), pp_set_text },
	{ "threshold", 't', "PERCENT", "leave out the symbols below this share",
	  offsetof(struct request, threshold), pp_set_percentage },
	{ "show-sleepers", 0, NULL, PP_SHOW_SLEEPERS_HELP,
	  offsetof(struct request, query.show_sleepers), NULL },
	{ 0 },
};

static struct op_error *parse(struct pp_command *command,
			      struct request *request)
{
	struct pp_query *query = &request->query;
	const struct pp_option_group groups[] = {
		{ options, request },
		{ pp_location_options, query },
	};

	OP_TRY(pp_command_parse(command, groups, OP_COUNT(groups),
				&query->spec));
	if (command->answered)
		return NULL;
	return pp_options_choose_directory(command, query);
}

static struct op_error *convert(const struct request *request)
{
	struct op_warnings warnings =
		op_warnings_to_stderr(PROGRAM ": warning");
	struct op_warnings losses = op_warnings_to_stderr(PROGRAM ": WARNING");
	OP_AUTO(pp_profile_release) struct pp_profile profile = { 0 };
	OP_AUTO(pp_gmon_release) struct pp_gmon gmon = { 0 };

	OP_TRY(pp_profile_load(&request->query,
			       PP_NEED_OFFSETS | PP_NEED_ARCS | PP_NEED_RUNNING,
			       &warnings, &profile));
	pp_sessions_warn_of_losses(&profile.sessions, &losses);
	pp_windows_print(stderr, PROGRAM ": ", &profile.sessions);
	op_progress_stage("reading symbols");
	OP_TRY(pp_gprof_build(&profile, &request->query.search,
			      request->threshold, &warnings, &gmon));
	pp_verbose_print(stderr, &profile, request->query.verbose);
	return pp_gmon_write(&gmon, request->output_file ?: "gmon.out");
}

int main(int argc, const char **argv)
{
	op_progress_begin(PROGRAM);

	struct pp_command command = { .program = PROGRAM,
				      .argc = argc,
				      .argv = argv,
				      .out = stdout,
				      .log = stderr };
	struct request request = { .query.merge = PP_MERGE_ALL &
						  ~PP_MERGE_LIB };
	struct op_error *err = parse(&command, &request);

	if (!err && !command.answered)
		err = convert(&request);
	pp_query_release(&request.query);
	free(request.output_file);
	return op_error_exit_status(PROGRAM, err);
}
