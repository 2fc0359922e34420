/* SPDX-License-Identifier: GPL-2.0-or-later */
/* opreport: where the samples of a session are, by image or by symbol. */
#include "libop/layout.h"
#include "libutil/text.h"
#include "pp/format/format.h"
#include "pp/model/load.h"
#include "pp/select/options.h"

#define PROGRAM "opreport"

struct request {
	struct pp_query query;
	struct pp_view view;
	const struct pp_format *format;
	char *output_file;
	int argc;
	const char **argv;
};

static struct op_error *set_format(void *field, const char *value)
{
	return pp_format_find(value, field);
}

static struct op_error *set_xml(void *field, const char *value)
{
	(void)value;
	return pp_format_find("xml", field);
}

#define REQUEST(field) offsetof(struct request, field)

static const struct pp_option options[] = {
	{ "symbols", 'l', NULL, "a row for each symbol", REQUEST(view.symbols),
	  NULL },
	{ "details", 'd', NULL, "also a row for each sampled address",
	  REQUEST(view.details), NULL },
	{ "callgraph", 'c', NULL, "each symbol's callers and callees",
	  REQUEST(view.callgraph), NULL },
	{ "debug-info", 'g', NULL, "show source files and lines",
	  REQUEST(view.lines), NULL },
	{ "show-address", 'w', NULL, "show addresses", REQUEST(view.addresses),
	  NULL },
	{ "accumulated", 'a', NULL, "show running totals",
	  REQUEST(view.accumulated), NULL },
	{ "global-percent", '%', NULL,
	  "nested rows are shares of the grand total",
	  REQUEST(view.global_percent), NULL },
	{ "include-symbols", 'i', "NAMES", "only these symbols",
	  REQUEST(view.include_symbols), pp_add_strings },
	{ "exclude-symbols", 'e', "NAMES", "all but these symbols",
	  REQUEST(view.exclude_symbols), pp_add_strings },
	{ "threshold", 't', "PERCENT", "leave out the rows below this share",
	  REQUEST(view.threshold), pp_set_percentage },
	{ "reverse-sort", 'r', NULL, "the smallest rows first",
	  REQUEST(view.reverse), NULL },
	{ "demangle", 'D', "STYLE", "none, normal or smart",
	  REQUEST(view.demangle), pp_set_demangle },
	{ "long-filenames", 'f', NULL, "show whole paths",
	  REQUEST(view.long_filenames), NULL },
	{ "no-header", 'n', NULL, "leave out the preamble and the titles",
	  REQUEST(view.no_header), NULL },
	{ "format", 0, "FORMAT", "the output format", REQUEST(format),
	  set_format },
	{ "xml", 'X', NULL, "the same as --format=xml", REQUEST(format),
	  set_xml },
	{ "output-file", 'o', "FILE", "write here, not to standard output",
	  REQUEST(output_file), pp_set_text },
	{ 0 },
};

static struct op_error *parse(int argc, const char **argv,
			      struct request *request)
{
	struct pp_query *query = &request->query;
	const struct pp_option_group groups[] = {
		{ options, request },
		{ pp_grouping_options, query },
		{ pp_location_options, query },
	};

	OP_TRY(pp_command_parse(PROGRAM, argc, argv, groups, OP_COUNT(groups),
				&query->spec));
	OP_TRY(pp_options_check(query));
	request->view.symbols |= request->view.details ||
				 request->view.callgraph;
	request->view.addresses |= request->view.details;
	if (query->session_dir)
		return NULL;
	OP_TRY(pp_query_default_dir(query));
	if (pp_spec_archive(&query->spec))
		return NULL;
	fputs("Using ", stderr);
	op_print_text(stderr, query->session_dir);
	fputs("/" OP_SAMPLES_DIR "/ for samples directory.\n", stderr);
	return NULL;
}

static struct op_error *report_on(const struct request *request)
{
	struct op_warnings warnings =
		op_warnings_to_stderr(PROGRAM ": warning");
	struct op_warnings losses = op_warnings_to_stderr(PROGRAM ": WARNING");
	const struct pp_view *view = &request->view;
	OP_AUTO(pp_profile_release) struct pp_profile profile = { 0 };
	OP_AUTO(pp_report_release)
	struct pp_report report = { .profile = &profile,
				    .view = view,
				    .query = &request->query,
				    .argc = request->argc,
				    .argv = request->argv };

	struct op_error *err = pp_profile_load(
		&request->query, view->symbols ? PP_NEED_OFFSETS : 0, &warnings,
		&profile);
	pp_sessions_warn_of_losses(&profile.sessions, &losses);
	OP_TRY(err);
	if (request->format->needs_axis)
		OP_TRY(pp_axis_find(&profile, &report.axis));
	OP_TRY(pp_profile_name(&profile, &request->query.search, &warnings));
	OP_TRY(pp_report_build(&report));
	return pp_format_write(request->format, &report, request->output_file);
}

int main(int argc, const char **argv)
{
	struct request request = { .format = &pp_format_text,
				   .argc = argc,
				   .argv = argv };
	struct op_error *err = parse(argc, argv, &request) ?:
							     report_on(&request);

	pp_query_release(&request.query);
	pp_view_release(&request.view);
	free(request.output_file);
	return op_error_exit_status(PROGRAM, err);
}
