/* SPDX-License-Identifier: GPL-2.0-or-later */
/* opreport: where the samples of a session are, by image or by symbol. */
#include "pp/compare/absolute.h"
#include "pp/compare/gate.h"
#include "pp/compare/scale.h"
#include "pp/format/comparison.h"
#include "pp/format/format.h"
#include "pp/format/verbose.h"
#include "pp/model/groups.h"
#include "pp/model/load.h"
#include "pp/model/stack_arcs.h"
#include "pp/model/unnamed.h"
#include "pp/select/options.h"
#include "pp/select/series.h"
#include "pp/select/sides.h"
#include "pp/select/window.h"

#define PROGRAM "opreport"
#define SAVING "--format=profile, which keeps every function"
#define RECORD_STACKS \
	"record with operf --callgraph or opcontrol --callgraph=DEPTH"

struct request {
	struct pp_query query; /* in a difference, of the second side */
	struct pp_spec baseline; /* the first side */
	bool compares;
	struct pp_absolute absolute;
	struct pp_comparison comparison; /* what that comes to */
	struct pp_view view;
	const struct pp_format *format;
	char *output_file;
	struct pp_command *command;
};

static struct op_error *set_format(void *field, const char *value)
{
	return pp_format_find(value, field);
}

static struct op_error *set_xml(void *field, const char *value)
{
	(void)value;
	*(const struct pp_format **)field = &pp_format_xml;
	return NULL;
}

static struct op_error *set_tree(void *field, const char *value)
{
	static const struct pp_choice orders[] = {
		{ "top-down", PP_TOP_DOWN },
		{ "bottom-up", PP_BOTTOM_UP },
		{ 0 },
	};
	unsigned int order = PP_TOP_DOWN;

	if (value)
		OP_TRY(pp_choose(orders, value, &order));
	*(enum pp_tree_order *)field = order;
	return NULL;
}

#define REQUEST(field) offsetof(struct request, field)

static const struct pp_option options[] = {
	{ "symbols", 'l', NULL, "a row for each symbol", REQUEST(view.symbols),
	  NULL },
	{ "details", 'd', NULL, "also a row for each sampled address",
	  REQUEST(view.details), NULL },
	{ "callgraph", 'c', NULL, "each symbol's callers and callees",
	  REQUEST(view.callgraph), NULL },
	{ "tree", 0, "?ORDER", "the call tree: top-down or bottom-up",
	  REQUEST(view.tree), set_tree },
	{ "by", 0, "WHAT", "group by thread, process, command or cgroup",
	  REQUEST(query.by), pp_set_by },
	{ "debug-info", 'g', NULL, "show source files and lines",
	  REQUEST(view.lines), NULL },
	{ "inlines", 0, NULL, "give inlined functions rows of their own",
	  REQUEST(query.search.inlines), NULL },
	{ "show-address", 'w', NULL, "show addresses", REQUEST(view.addresses),
	  NULL },
	{ "accumulated", 'a', NULL, "show running totals",
	  REQUEST(view.accumulated), NULL },
	{ "seconds", 0, NULL, "show time, not samples", REQUEST(query.seconds),
	  NULL },
	{ "global-percent", '%', NULL,
	  "nested rows are shares of the grand total",
	  REQUEST(view.global_percent), NULL },
	{ "include-symbols", 'i', "NAMES", "only these symbols",
	  REQUEST(view.include_symbols), pp_add_strings },
	{ "exclude-symbols", 'e', "NAMES", "all but these symbols",
	  REQUEST(view.exclude_symbols), pp_add_strings },
	{ "threshold", 't', "PERCENT", "leave out the rows below this share",
	  REQUEST(view.threshold), pp_set_percentage },
	{ "sort", 's', "KEYS", "by sample, image, app-name, symbol, debug, vma",
	  REQUEST(view.order), pp_add_sort_keys },
	{ "reverse-sort", 'r', NULL, "reverse the order", REQUEST(view.reverse),
	  NULL },
	{ "demangle", 'D', "STYLE", "none, normal or smart",
	  REQUEST(view.demangle), pp_set_demangle },
	{ "long-filenames", 'f', NULL, "show whole paths",
	  REQUEST(view.long_filenames), NULL },
	{ "no-header", 'n', NULL, "leave out the preamble and the titles",
	  REQUEST(view.no_header), NULL },
	{ "format", 0, "FORMAT",
	  "text, xml, json, csv, folded, pprof, callgrind, speedscope, html; or profile, one small file to read back as profile:FILE",
	  REQUEST(format), set_format },
	{ "xml", 'X', NULL, "the same as --format=xml", REQUEST(format),
	  set_xml },
	{ "output-file", 'o', "FILE", "write here, not to standard output",
	  REQUEST(output_file), pp_set_text },
	{ 0 },
};

static bool is_xml(const struct request *request)
{
	return request->format == &pp_format_xml;
}

static bool writes_stacks(const struct request *request)
{
	return request->format->needs & PP_NEED_STACKS;
}

/* Pids differ between runs, and the rows of a difference are symbols. */
static void complete_groups(struct request *request)
{
	struct pp_query *query = &request->query;

	query->merge |= PP_MERGE_TID | PP_MERGE_TGID;
	query->merge &= ~PP_MERGE_LIB;
	query->without_pids = request->compares;
	query->groups_only = request->compares && !request->view.symbols;
	request->view.symbols |= query->groups_only;
	if (query->groups_only)
		request->view.demangle = PP_DEMANGLE_NONE;
}

/* Set what the options imply. */
static void complete_view(struct request *request)
{
	struct pp_view *view = &request->view;
	struct pp_search *search = &request->query.search;

	if (is_xml(request))
		view->order.count = 0;
	view->symbols |= request->absolute.option && !request->query.by;
	view->symbols |= view->details || view->callgraph || view->tree ||
			 search->inlines || is_xml(request) ||
			 writes_stacks(request) || request->format->saves;
	if (request->absolute.option ||
	    (writes_stacks(request) && !request->format->all_columns))
		request->query.merge |= PP_MERGE_CPU | PP_MERGE_TID |
					PP_MERGE_TGID;
	if (request->query.by)
		complete_groups(request);
	if (request->absolute.gate ||
	    (request->absolute.option && !writes_stacks(request)))
		request->query.merge |= PP_SPLIT_WAITS;
	/* Such a format has the callers whether or not they are asked for. */
	view->callgraph &= !writes_stacks(request);
	view->addresses |= view->details;
	request->query.show_sleepers |= view->include_symbols.count > 0;
	search->inline_calls = view->callgraph || view->tree ||
			       writes_stacks(request);
	/* In a difference, their files tell namesakes apart. */
	search->symbol_lines = pp_view_needs_lines(view) || request->compares;
	search->kernel_lines_optional = request->compares &&
					!pp_view_needs_lines(view);
	search->addresses = view->addresses;
	search->namesakes = request->compares;
	search->place_lines = view->lines &&
			      (view->details || request->format->place_lines);
	search->shows = pp_view_shows;
	search->view = view;
}

static struct op_error *check_mix(const struct request *request)
{
	const struct pp_view *view = &request->view;
	const char *difference = "a difference";
	bool summary = !view->symbols, xml = is_xml(request);
	bool flat = view->symbols && !view->details && !view->callgraph &&
		    !view->tree;
	/* Without @other, the option needs symbols. */
	const struct {
		bool broken;
		const char *option, *other;
	} rules[] = {
		{ summary && view->lines, "--debug-info", NULL },
		{ summary && view->addresses, "--show-address", NULL },
		{ summary && view->accumulated, "--accumulated", NULL },
		{ summary && view->include_symbols.count, "--include-symbols",
		  NULL },
		{ summary && view->exclude_symbols.count, "--exclude-symbols",
		  NULL },
		{ summary && request->compares, difference, NULL },
		{ view->callgraph && view->details, "--callgraph",
		  "--details" },
		{ request->query.by && view->callgraph, "--by", "--callgraph" },
		{ request->query.by && request->format->saves, "--by", SAVING },
		{ request->query.by && request->absolute.option &&
			  !request->query.groups_only &&
			  !writes_stacks(request),
		  "--by with --symbols", request->absolute.option },
		{ request->query.by && xml, "--by", "--xml" },
		{ view->tree && view->callgraph, "--tree", "--callgraph" },
		{ view->tree && view->details, "--tree", "--details" },
		{ view->tree && view->accumulated, "--tree", "--accumulated" },
		{ view->tree && request->compares, "--tree", difference },
		{ view->tree && xml, "--tree", "--xml" },
		{ view->tree && writes_stacks(request), "--tree",
		  "a format that holds whole stacks" },
		{ request->compares && view->details, difference, "--details" },
		{ request->compares && view->callgraph, difference,
		  "--callgraph" },
		{ request->compares && xml, difference, "--xml" },
		{ request->compares && view->threshold > 0 &&
			  request->format == &pp_format_pprof,
		  "--threshold", "a difference in --format=pprof" },
		{ request->format->saves && view->threshold > 0, "--threshold",
		  SAVING },
		{ request->format->saves && view->include_symbols.count,
		  "--include-symbols", SAVING },
		{ request->format->saves && view->exclude_symbols.count,
		  "--exclude-symbols", SAVING },
		{ xml && view->accumulated, "--accumulated", "--xml" },
		{ xml && view->global_percent, "--global-percent", "--xml" },
		{ flat && view->global_percent, "--global-percent",
		  "--symbols, which nests no rows" },
	};

	for (size_t i = 0; i < OP_COUNT(rules); i++) {
		if (rules[i].broken && rules[i].other)
			return op_error_new(0, "leave one of them out",
					    "%s is incompatible with %s",
					    rules[i].option, rules[i].other);
		if (rules[i].broken)
			return op_error_new(
				0, "add -l",
				"%s is meaningless without --symbols",
				rules[i].option);
	}
	if (request->compares && !request->format->compares)
		return op_error_new(
			0,
			"use --format=text, folded, pprof or html, or report on each side alone",
			"--format=%s cannot show a difference",
			request->format->name);
	return pp_options_check(&request->query);
}

static struct op_error *parse(struct request *request)
{
	struct pp_query *query = &request->query;
	OP_AUTO(op_strings_release) struct op_strings words = { 0 };
	const struct pp_option_group groups[] = {
		{ options, request },
		{ pp_absolute_options, &request->absolute },
		{ pp_grouping_options, query },
		{ pp_location_options, query },
	};

	OP_TRY(pp_command_read(request->command, groups, OP_COUNT(groups),
			       &words));
	if (request->command->answered)
		return NULL;
	request->baseline.series = query->spec.series =
		request->absolute.option || request->format->saves;
	if (query->spec.series)
		OP_TRY(pp_series_expand(&words));
	OP_TRY(pp_sides_parse(&words, &request->baseline, &query->spec,
			      &request->compares));
	OP_TRY(pp_absolute_check(&request->absolute, &request->view,
				 request->compares));
	complete_view(request);
	return check_mix(request);
}

/* Whether @profile has the callers that @request needs. */
static struct op_error *check_callers(const struct request *request,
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

static struct op_error *load(const struct request *request,
			     struct pp_query *query,
			     const struct op_warnings *warnings,
			     struct pp_profile *profile)
{
	const struct pp_view *view = &request->view;
	struct op_warnings losses = op_warnings_to_stderr(PROGRAM ": WARNING");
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
	pp_sessions_warn_of_losses(&profile->sessions, &losses);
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
static struct op_error *load_baseline(const struct request *request,
				      const struct op_warnings *warnings,
				      struct pp_profile *profile)
{
	struct pp_query query = request->query;

	query.spec = request->baseline;

	struct op_error *err = load(request, &query, warnings, profile);
	if (!request->query.session_dir)
		free(query.session_dir);
	return op_error_wrap(err, "the first profile");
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

static struct op_error *name(const struct request *request,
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

static struct op_error *scale(struct request *request,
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

static struct op_error *save(const struct request *request,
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

static struct op_error *report_on(struct request *request)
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

	if (report.baseline)
		OP_TRY(load_baseline(request, &warnings, &baseline));

	struct op_error *err = load(request, query, &warnings, &profile);
	OP_TRY(report.baseline ? op_error_wrap(err, "the second profile") :
				 err);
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
	if (!writes_stacks(request))
		OP_TRY(pp_report_build(&report));
	pp_report_warn_of_absent_symbols(&report, &warnings);
	OP_TRY(pp_format_write(request->format, &report, request->output_file));
	pp_profile_warn_of_unnamed(&profile, &query->search, &warnings);
	return NULL;
}

/* A format of stacks reads the sides again, and gives their warnings then. */
static struct op_error *compare(struct request *request,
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

int main(int argc, const char **argv)
{
	struct pp_command command = { .program = PROGRAM,
				      .argc = argc,
				      .argv = argv,
				      .out = stdout,
				      .log = stderr };
	struct request request = { .format = &pp_format_text,
				   .command = &command };
	struct op_warnings warnings =
		op_warnings_to_stderr(PROGRAM ": warning");
	struct op_error *err = parse(&request);

	if (!err && !command.answered)
		err = request.absolute.option ? compare(&request, &warnings) :
						report_on(&request);

	bool slower = !err && request.comparison.slower;
	if (slower)
		pp_comparison_print_blame(stderr, PROGRAM, &request.comparison);
	pp_comparison_release(&request.comparison);
	free(request.absolute.per);
	pp_query_release(&request.query);
	pp_spec_release(&request.baseline);
	pp_view_release(&request.view);
	free(request.output_file);
	return slower ? PP_EXIT_SLOWER : op_error_exit_status(PROGRAM, err);
}
