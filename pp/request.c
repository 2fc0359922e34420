/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/request.h"

#include "libop/layout.h"
#include "libutil/clock.h"
#include "libutil/moment.h"
#include "pp/model/groups.h"
#include "pp/model/load.h"
#include "pp/select/options.h"
#include "pp/select/series.h"
#include "pp/select/sides.h"

#define SAVING "--format=profile, which keeps every function"
#define WATCH_MIN_NS (100 * OP_NS_PER_MS)
#define WATCH_MAX_NS (86400 * OP_NS_PER_S)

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

static struct op_error *set_watch(void *field, const char *value)
{
	uint64_t period_ns;

	if (!op_duration_parse(value ?: "2", &period_ns) ||
	    period_ns < WATCH_MIN_NS || period_ns > WATCH_MAX_NS)
		return op_error_new(0, "give seconds, from 0.1 to 86400",
				    "'%s' is no time between reports", value);
	*(uint64_t *)field = period_ns / OP_NS_PER_MS;
	return NULL;
}

#define REQUEST(field) offsetof(struct pp_request, field)

static const struct pp_option options[] = {
	{ "symbols", 'l', NULL, "a row for each symbol", REQUEST(view.symbols),
	  NULL },
	{ "details", 'd', NULL, "also a row for each sampled address",
	  REQUEST(view.details), NULL },
	{ "callgraph", 'c', NULL, "each symbol's callers and callees",
	  REQUEST(view.callgraph), NULL },
	{ "tree", 0, "?ORDER", "the call tree: top-down or bottom-up",
	  REQUEST(view.tree), set_tree },
	{ "watch", 0, "?SECONDS",
	  "the last 2 seconds, or so many, again and again", REQUEST(watch_ms),
	  set_watch },
	{ "by", 0, "WHAT", "group by thread, process, command, cgroup or host",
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

static bool is_xml(const struct pp_request *request)
{
	return request->format == &pp_format_xml;
}

/* Pids differ between runs, and the rows of a difference are symbols. */
static void complete_groups(struct pp_request *request)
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

static enum pp_grain grain_of(const struct pp_request *request)
{
	const struct pp_view *view = &request->view;

	if (view->details || pp_view_needs_lines(view) ||
	    request->query.search.inlines)
		return PP_GRAIN_ADDRESSES;
	if (view->callgraph || request->format->saves)
		return PP_GRAIN_CALLS;
	if (request->format->needs & PP_NEED_TIMES)
		return PP_GRAIN_TIMELINE;
	if (view->tree || request->absolute.option ||
	    pp_request_writes_stacks(request))
		return PP_GRAIN_STACKS;
	return view->symbols && !request->query.groups_only ?
		       PP_GRAIN_FUNCTIONS :
		       PP_GRAIN_IMAGES;
}

/* Set what the options imply. */
static void complete_view(struct pp_request *request)
{
	struct pp_view *view = &request->view;
	struct pp_search *search = &request->query.search;

	if (is_xml(request))
		view->order.count = 0;
	view->symbols |= (request->absolute.option || request->watch_ms) &&
			 !request->query.by;
	request->query.few_symbols = view->include_symbols.count;
	view->symbols |= request->query.by == PP_BY_HOST &&
			 request->query.few_symbols;
	view->symbols |= view->details || view->callgraph || view->tree ||
			 search->inlines || is_xml(request) ||
			 pp_request_writes_stacks(request) ||
			 request->format->saves;
	if (request->absolute.option || request->watch_ms ||
	    (pp_request_writes_stacks(request) &&
	     !request->format->all_columns))
		request->query.merge |= PP_MERGE_CPU | PP_MERGE_TID |
					PP_MERGE_TGID;
	if (request->query.by)
		complete_groups(request);
	if (request->absolute.gate ||
	    (request->absolute.option && !pp_request_writes_stacks(request)))
		request->query.merge |= PP_SPLIT_WAITS;
	/* Such a format has the callers whether or not they are asked for. */
	view->callgraph &= !pp_request_writes_stacks(request);
	view->addresses |= view->details;
	request->query.show_sleepers |= view->include_symbols.count > 0;
	search->inline_calls = view->callgraph || view->tree ||
			       pp_request_writes_stacks(request);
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
	request->query.grain = grain_of(request);
}

/* What in @request is not live, or cannot be repeated; or NULL. */
static const char *unwatchable(const struct pp_request *request)
{
	const struct pp_spec *spec = &request->query.spec;

	if (request->compares || request->absolute.option)
		return "a difference";
	if (request->output_file)
		return "--output-file";
	if (request->format != &pp_format_text &&
	    request->format != &pp_format_json)
		return "a --format other than text and json";
	if (spec->values[PP_TAG_UNTIL].count)
		return "until:";
	if (pp_spec_is_fleet(spec))
		return "a fleet";
	if (!pp_spec_is_local(spec))
		return "an archive or a saved profile";
	op_vec_for_each(name, &spec->values[PP_TAG_SESSION])
		if (strcmp(*name, OP_CURRENT_SESSION) != 0)
			return "a session other than the current one";
	return NULL;
}

static struct op_error *check_mix(const struct pp_request *request)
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
		{ request->watch_ms && unwatchable(request), "--watch",
		  unwatchable(request) },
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
		{ request->query.by && xml, "--by", "--xml" },
		{ view->tree && view->callgraph, "--tree", "--callgraph" },
		{ view->tree && view->details, "--tree", "--details" },
		{ view->tree && view->accumulated, "--tree", "--accumulated" },
		{ view->tree && request->compares, "--tree", difference },
		{ view->tree && xml, "--tree", "--xml" },
		{ view->tree && pp_request_writes_stacks(request), "--tree",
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

struct op_error *pp_request_parse(struct pp_request *request)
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

void pp_request_release(struct pp_request *request)
{
	pp_comparison_release(&request->comparison);
	free(request->absolute.per);
	pp_query_release(&request->query);
	pp_spec_release(&request->baseline);
	pp_view_release(&request->view);
	free(request->output_file);
}
