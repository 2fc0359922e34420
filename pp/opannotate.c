/* SPDX-License-Identifier: GPL-2.0-or-later */
/* opannotate: source and assembly listings with the samples of each line. */
#include <stdio_ext.h>
#include <string.h>

#include "libutil/file.h"
#include "libutil/progress.h"
#include "pp/annotate/assembly.h"
#include "pp/annotate/listing.h"
#include "pp/annotate/source.h"
#include "pp/annotate/source_text.h"
#include "pp/format/verbose.h"
#include "pp/model/load.h"
#include "pp/select/options.h"
#include "pp/select/window.h"

#define PROGRAM "opannotate"

static struct op_error *set_format(void *field, const char *value)
{
	static const struct pp_choice choices[] = {
		{ "text", PP_ANNOTATE_TEXT },
		{ "json", PP_ANNOTATE_JSON },
		{ "csv", PP_ANNOTATE_CSV },
		{ 0 },
	};
	unsigned int format = 0;

	OP_TRY(pp_choose(choices, value, &format));
	*(enum pp_annotate_format *)field = format;
	return NULL;
}

/* A list with commas or spaces. */
static struct op_error *add_words(void *field, const char *value)
{
	OP_AUTO(free) char *list = strdup(value);
	if (!list)
		return op_error_nomem();

	for (char *space = list; (space = strchr(space, ' '));)
		*space = ',';
	return pp_add_strings(field, list);
}

#define REQUEST(field) offsetof(struct pp_annotate_request, field)

static const struct pp_option options[] = {
	{ "source", 's', NULL, "annotate source files", REQUEST(source), NULL },
	{ "assembly", 'a', NULL, "annotate instructions", REQUEST(assembly),
	  NULL },
	{ "output-dir", 'o', "DIR", "write a file for each source below this",
	  REQUEST(output_dir), pp_set_text },
	{ "search-dirs", 'd', "DIRS", "look for sources below these",
	  REQUEST(search_dirs), pp_add_strings },
	{ "base-dirs", 'b', "DIRS", "prefixes to drop from the sources' paths",
	  REQUEST(base_dirs), pp_add_strings },
	{ "include-file", 0, "GLOBS", "only these source files",
	  REQUEST(include_files), pp_add_strings },
	{ "exclude-file", 0, "GLOBS", "all but these source files",
	  REQUEST(exclude_files), pp_add_strings },
	{ "include-symbols", 'i', "NAMES", "only these symbols",
	  REQUEST(view.include_symbols), pp_add_strings },
	{ "exclude-symbols", 'e', "NAMES", "all but these symbols",
	  REQUEST(view.exclude_symbols), pp_add_strings },
	{ "threshold", 't', "PERCENT",
	  "leave out the files, or with -a the symbols, below this share",
	  REQUEST(view.threshold), pp_set_percentage },
	{ "objdump-params", 0, "LIST", "disassemble with objdump and these",
	  REQUEST(objdump_params), add_words },
	{ "demangle", 'D', "STYLE", "none, normal or smart",
	  REQUEST(view.demangle), pp_set_demangle },
	{ "format", 0, "FORMAT", "text, json or csv", REQUEST(format),
	  set_format },
	{ 0 },
};

static struct op_error *check(const struct pp_annotate_request *r)
{
	const char *one = "leave one of them out";
	unsigned int merge = r->query.merge;
	const struct {
		bool broken;
		const char *cause, *remedy;
	} rules[] = {
		{ !r->source && !r->assembly, "nothing to annotate",
		  "give --source, --assembly or both" },
		{ r->assembly && r->output_dir,
		  "--output-dir is incompatible with --assembly",
		  "redirect standard output instead" },
		{ r->assembly &&
			  (r->include_files.count || r->exclude_files.count),
		  "--include-file and --exclude-file are incompatible with --assembly",
		  "choose symbols with --include-symbols" },
		{ r->objdump_params.count && !r->assembly,
		  "--objdump-params needs --assembly", "add it" },
		{ r->base_dirs.count && !r->search_dirs.count,
		  "--base-dirs needs --search-dirs",
		  "name the directory that takes the prefix's place" },
		{ r->output_dir && !r->output_dir[0], "--output-dir is empty",
		  "name a directory" },
		{ r->output_dir && r->format != PP_ANNOTATE_TEXT,
		  "--output-dir is incompatible with --format", one },
		{ merge & PP_MERGE_LIB && merge != PP_MERGE_ALL,
		  "--merge=lib is always in force", "leave it out" },
	};

	for (size_t i = 0; i < OP_COUNT(rules); i++)
		if (rules[i].broken)
			return op_error_new(0, rules[i].remedy, "%s",
					    rules[i].cause);
	return NULL;
}

static struct op_error *parse(struct pp_command *command,
			      struct pp_annotate_request *request)
{
	struct pp_query *query = &request->query;
	const struct pp_option_group groups[] = {
		{ options, request },
		{ pp_grouping_options, query },
		{ pp_location_options, query },
	};

	OP_TRY(pp_command_parse(command, groups, OP_COUNT(groups),
				&query->spec));
	if (command->answered)
		return NULL;
	OP_TRY(check(request));
	/* The annotation adds applications up, after -x has told them apart. */
	query->merge &= ~PP_MERGE_LIB;
	query->show_sleepers |= request->view.include_symbols.count > 0;
	query->search.addresses = request->assembly;
	/* The listing itself says which files it lacks. */
	query->search.kernel_lines_optional = !request->source;
	query->search.symbol_lines = request->source;
	query->search.place_lines = request->source;
	query->search.shows = pp_view_shows;
	query->search.view = &request->view;
	OP_TRY(pp_options_check(query));
	return pp_options_choose_directory(command, query);
}

static struct op_error *print(const struct pp_annotation *annotation)
{
	__fsetlocking(stdout, FSETLOCKING_BYCALLER);
	OP_TRY(annotation->request->assembly ?
		       pp_annotate_assembly(stdout, annotation) :
		       pp_annotate_source(stdout, annotation));
	return op_output_flush(stdout, "standard output");
}

static struct op_error *annotate(const struct pp_annotate_request *request)
{
	struct op_warnings warnings =
		op_warnings_to_stderr(PROGRAM ": warning");
	struct op_warnings losses = op_warnings_to_stderr(PROGRAM ": WARNING");
	OP_AUTO(pp_profile_release) struct pp_profile profile = { 0 };
	OP_AUTO(pp_list_release) struct pp_list missing = { 0 };
	OP_AUTO(pp_annotation_release)
	struct pp_annotation annotation = {
		.request = request,
		.profile = &profile,
		.warnings = &warnings,
		.missing = &missing,
		.colour = !request->output_dir &&
			  pp_listing_wants_colour(stdout),
	};

	struct op_error *err = pp_profile_load(
		&request->query, PP_NEED_OFFSETS | PP_NEED_ONE_AXIS, &warnings,
		&profile);
	pp_sessions_warn_of_losses(&profile.sessions, &losses);
	OP_TRY(err);
	if (request->format != PP_ANNOTATE_TEXT || request->output_dir)
		pp_windows_print(stderr, PROGRAM ": ", &profile.sessions);
	if (request->format == PP_ANNOTATE_TEXT)
		OP_TRY(pp_axis_find(&profile, &annotation.axis));
	OP_TRY(pp_profile_name(&profile, &request->query.search, &warnings));
	pp_verbose_print(stderr, &profile, request->query.verbose);
	OP_TRY(pp_annotation_build(&annotation));
	op_progress_stage("annotating");
	err = print(&annotation);
	op_warn(&warnings, pp_source_explain_missing(&missing));
	return err;
}

int main(int argc, const char **argv)
{
	op_progress_begin(PROGRAM);

	struct pp_command command = { .program = PROGRAM,
				      .argc = argc,
				      .argv = argv,
				      .out = stdout,
				      .log = stderr };
	struct pp_annotate_request request = { .argc = argc, .argv = argv };
	struct op_error *err = parse(&command, &request);

	if (!err && !command.answered)
		err = annotate(&request);
	pp_annotate_request_release(&request);
	return op_error_exit_status(PROGRAM, err);
}
