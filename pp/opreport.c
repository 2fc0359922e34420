/* SPDX-License-Identifier: GPL-2.0-or-later */
/* opreport: where the samples of a session are, by image or by symbol. */
#include <errno.h>

#include "libutil/file.h"
#include "libutil/once.h"
#include "libutil/progress.h"
#include "pp/compare/absolute.h"
#include "pp/compare/gate.h"
#include "pp/compare/scale.h"
#include "pp/format/comparison.h"
#include "pp/format/format.h"
#include "pp/format/verbose.h"
#include "pp/model/load.h"
#include "pp/model/stack_arcs.h"
#include "pp/model/unnamed.h"
#include "pp/request.h"
#include "pp/select/options.h"
#include "pp/select/series.h"
#include "pp/select/window.h"
#include "pp/watch/live.h"
#include "pp/watch/watch.h"

#define PROGRAM "opreport"
#define RECORD_STACKS \
	"record with operf --callgraph or opcontrol --callgraph=DEPTH"

/* Whether @profile has the callers that @request needs. */
static struct op_error *check_callers(const struct pp_request *request,
				      const struct pp_profile *profile,
				      const struct op_warnings *warnings)
{
	const struct pp_view *view = &request->view;

	if (view->tree && !profile->stacks.recorded &&
	    odb_session_is_classic(profile->sessions.at->db))
		return op_error_new(
			0,
			"--callgraph shows any arcs that it has; for a tree, " RECORD_STACKS,
			"a classic session has no stacks");
	if (view->tree && !profile->stacks.recorded &&
	    !profile->stacks.waits.unrecorded)
		return op_error_new(
			0, RECORD_STACKS,
			"no stacks were recorded with these samples");
	if (view->callgraph && profile->arcs.count &&
	    request->query.search.inlines)
		return op_error_new(
			0, "leave one of them out",
			"--callgraph is incompatible with --inlines for a classic call graph");
	if (view->callgraph && !profile->arcs.count &&
	    !profile->stacks.recorded)
		op_warn(warnings,
			op_error_new(
				0, RECORD_STACKS,
				"no call graph was recorded with these samples"));
	else if (!profile->arcs.count || profile->stacks.cut)
		pp_stacks_warn_of_cuts(&profile->stacks, warnings);
	return NULL;
}

static struct op_error *load(const struct pp_request *request,
			     struct pp_query *query,
			     const struct op_warnings *warnings,
			     const struct op_warnings *losses,
			     struct pp_profile *profile)
{
	const struct pp_view *view = &request->view;
	unsigned int needs =
		(view->symbols ? PP_NEED_OFFSETS : 0) |
		(view->callgraph ? PP_NEED_ARCS : 0) |
		(view->tree ? PP_NEED_STACKS : 0) |
		(request->format->needs_axis ? PP_NEED_ONE_AXIS : 0) |
		request->format->needs;

	OP_TRY(pp_options_choose_directory(request->command, query));
	if (query->spec.series)
		OP_TRY(pp_series_open(query, warnings, &profile->sessions));

	struct op_error *err = pp_profile_load(query, needs, warnings, profile);
	pp_sessions_warn_of_losses(&profile->sessions, losses);
	if (!err && (request->format != &pp_format_text || view->no_header))
		pp_windows_print(stderr, PROGRAM ": ", &profile->sessions);

	size_t events = request->absolute.option ?
				request->comparison.meters.count :
				profile->columns.count;
	if (!err && request->format->one_event && events > 1 &&
	    !profile->waits.wall_time)
		return op_error_new(
			0, "choose one with event:NAME, count:N or unit-mask:N",
			"--format=%s holds one event, and these samples have %zu",
			request->format->name, events);
	return err ?: check_callers(request, profile, warnings);
}

/* The first side has the options of the second, and a default of its own. */
static struct op_error *load_baseline(const struct pp_request *request,
				      const struct op_warnings *warnings,
				      const struct op_warnings *losses,
				      struct pp_profile *profile)
{
	struct pp_query query = request->query;

	query.spec = request->baseline;

	struct op_error *err = load(request, &query, warnings, losses, profile);
	if (!request->query.session_dir)
		free(query.session_dir);
	return op_error_wrap(err, "the first profile");
}

/* Both may be parts of one session, whose faults are then told once. */
static struct op_error *load_sides(struct pp_request *request,
				   const struct op_warnings *to,
				   struct pp_profile *baseline,
				   struct pp_profile *profile)
{
	OP_AUTO(op_once_release) struct op_once warned = { .to = *to };
	OP_AUTO(op_once_release)
	struct op_once lost = { .to = op_warnings_to_stderr(PROGRAM
							    ": WARNING") };
	struct op_warnings warnings = op_once_warnings(&warned);
	struct op_warnings losses = op_once_warnings(&lost);

	if (request->compares)
		OP_TRY(load_baseline(request, &warnings, &losses, baseline));

	struct op_error *err =
		load(request, &request->query, &warnings, &losses, profile);
	return request->compares ? op_error_wrap(err, "the second profile") :
				   err;
}

/* Only an image that is named gets looked for, and so shown where it is. */
static bool want_applications(const struct pp_profile *profile)
{
	op_vec_for_each(slice, &profile->slices) {
		struct pp_image *application = (*slice)->application;

		if (application->archive && !pp_image_want(application, 0))
			return false;
	}
	return true;
}

static struct op_error *name(const struct pp_request *request,
			     const struct op_warnings *warnings,
			     struct pp_profile *profile)
{
	const struct pp_query *query = &request->query;

	if (request->view.symbols && request->view.long_filenames &&
	    !want_applications(profile))
		return op_error_nomem();
	OP_TRY(pp_profile_name(profile, &query->search, warnings));
	if (request->view.callgraph &&
	    !pp_stack_arcs(&profile->stacks, query->exclude_dependent,
			   &profile->arcs))
		return op_error_nomem();
	pp_verbose_print(stderr, profile, query->verbose);
	return NULL;
}

static struct op_error *scale(struct pp_request *request,
			      struct pp_profile *const sides[PP_SIDES],
			      const struct op_warnings *warnings,
			      struct pp_report *report)
{
	report->comparison = &request->comparison;
	OP_TRY(pp_sides_scale(&request->comparison, sides, warnings));
	/* pprof pairs by function alone, and opens the images by their paths.
	 */
	return pp_sides_rename(&request->comparison, sides,
			       request->format != &pp_format_pprof);
}

static struct op_error *save(const struct pp_request *request,
			     const struct op_warnings *warnings,
			     struct pp_profile *profile)
{
	const struct pp_report report = { .profile = profile,
					  .view = &request->view,
					  .unnamed = profile,
					  .warnings = warnings,
					  .query = &request->query };

	OP_TRY(pp_format_write(request->format, &report, request->output_file));
	pp_verbose_print(stderr, profile, request->query.verbose);
	pp_profile_warn_of_unnamed(profile, &request->query.search, warnings);
	return NULL;
}

static struct op_error *report_on(struct pp_request *request)
{
	struct op_warnings warnings =
		op_warnings_to_stderr(PROGRAM ": warning");
	struct pp_query *query = &request->query;
	OP_AUTO(pp_profile_release) struct pp_profile baseline = { 0 };
	OP_AUTO(pp_profile_release) struct pp_profile profile = { 0 };
	OP_AUTO(pp_report_release)
	struct pp_report report = { .profile = &profile,
				    .baseline = request->compares ? &baseline :
								    NULL,
				    .view = &request->view,
				    .query = query,
				    .argc = request->command->argc,
				    .argv = request->command->argv };

	OP_TRY(load_sides(request, &warnings, &baseline, &profile));
	if (request->format->saves)
		return save(request, &warnings, &profile);
	if (request->format->needs_axis)
		OP_TRY(pp_axis_find(&profile, &report.axis));
	if (report.baseline) {
		if (!request->absolute.option)
			OP_TRY(pp_columns_match(&baseline, &profile));
		OP_TRY(name(request, &warnings, &baseline));
	}
	OP_TRY(name(request, &warnings, &profile));
	if (request->absolute.option)
		OP_TRY(scale(request,
			     (struct pp_profile *[]){ &baseline, &profile },
			     &warnings, &report));
	if (!pp_request_writes_stacks(request))
		OP_TRY(pp_report_build(&report));
	pp_report_warn_of_absent_symbols(&report, &warnings);
	OP_TRY(pp_format_write(request->format, &report, request->output_file));
	pp_profile_warn_of_unnamed(&profile, &query->search, &warnings);
	return NULL;
}

/* A format of stacks reads the sides again, and gives their warnings then. */
static struct op_error *compare(struct pp_request *request,
				const struct op_warnings *warnings)
{
	struct op_warnings losses = op_warnings_to_stderr(PROGRAM ": WARNING");
	const struct pp_format *table = pp_comparison_format(request->format);
	struct pp_comparison *comparison = &request->comparison;
	const struct pp_absolute *absolute = &request->absolute;

	comparison->view = &request->view;
	OP_TRY(pp_absolute_compare(absolute, request->command, &request->query,
				   &request->baseline, table ? warnings : NULL,
				   comparison));
	if (absolute->gate)
		OP_TRY(pp_gate_judge(comparison, absolute->limit_percent,
				     warnings));
	request->query.show_sleepers |= comparison->counts_sleepers;
	if (!table)
		return report_on(request);
	op_vec_for_each(run, &comparison->runs) {
		pp_sessions_warn_of_losses(&run->profile.sessions, &losses);
		pp_windows_print(stderr, PROGRAM ": ", &run->profile.sessions);
		pp_verbose_print(stderr, &run->profile, request->query.verbose);
	}
	OP_TRY(pp_format_write(table,
			       &(struct pp_report){ .comparison = comparison },
			       request->output_file));
	pp_profile_warn_of_unnamed(
		&comparison->runs.at[comparison->runs.count - 1].profile,
		&request->query.search, warnings);
	return NULL;
}

/* Once a request has worked, an error is of the moment, as after a --reset. */
static enum pp_refresh_result refresh(void *context,
				      const struct pp_refresh *now)
{
	struct pp_request *request = context;
	struct op_warnings warnings =
		op_warnings_to_stderr(PROGRAM ": warning");
	bool in_series = request->format == &pp_format_text && !now->columns;

	request->query.spec.last_ms = now->last_ms;
	request->view.screen_columns = now->columns;

	OP_AUTO(op_error_free)
	struct op_error *err = pp_live_catch_up(&request->query, &warnings) ?:
				       report_on(request);
	bool passing = err && !ferror(stdout) &&
		       (err->code == ENODATA || now->has_reported);
	if (passing)
		op_error_print(in_series ? stdout : stderr, NULL, err);
	else if (err)
		op_error_print(stderr, PROGRAM, err);
	if (err && !passing)
		return PP_REFRESH_FAILED;
	if (in_series)
		putchar('\n');
	if (op_error_exit_status(PROGRAM,
				 op_output_flush(stdout, "standard output")))
		return PP_REFRESH_FAILED;
	return err ? PP_REFRESH_EMPTY : PP_REFRESH_REPORTED;
}

static struct op_error *run(struct pp_request *request, bool *failed)
{
	struct op_warnings warnings =
		op_warnings_to_stderr(PROGRAM ": warning");
	const struct pp_watch watch = { .period_ms = request->watch_ms,
					.plain = request->format !=
						 &pp_format_text,
					.refresh = refresh,
					.context = request };

	if (request->watch_ms) {
		op_progress_end();
		return pp_watch_run(&watch, failed);
	}
	return request->absolute.option ? compare(request, &warnings) :
					  report_on(request);
}

int main(int argc, const char **argv)
{
	op_progress_begin(PROGRAM);

	struct pp_command command = { .program = PROGRAM,
				      .argc = argc,
				      .argv = argv,
				      .out = stdout,
				      .log = stderr };
	struct pp_request request = { .format = &pp_format_text,
				      .command = &command };
	struct op_error *err = pp_request_parse(&request);
	bool failed = false;

	if (!err && !command.answered)
		err = run(&request, &failed);

	bool slower = !err && request.comparison.slower;
	if (slower)
		pp_comparison_print_blame(stderr, PROGRAM, &request.comparison);
	pp_request_release(&request);
	if (failed)
		return op_error_exit_status(PROGRAM, err) ?: EXIT_FAILURE;
	return slower ? PP_EXIT_SLOWER : op_error_exit_status(PROGRAM, err);
}
