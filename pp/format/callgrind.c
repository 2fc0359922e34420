/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Callgrind's text format. Its readers take the sum of the calls to a function
 * for its inclusive cost. So an application calls each outermost function, and
 * a stack is charged only to the call by which it first enters a function.
 */
#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "libutil/text.h"
#include "pp/format/export.h"
#include "pp/format/facts.h"
#include "pp/format/format.h"
#include "pp/model/load.h"

#define UNKNOWN "???"

/* One kind of name, each of which is written once and then by its number. */
struct names {
	struct pp_texts texts;
	bool *written;
};

/* Functions are numbered from 1. */
struct function {
	uint32_t object, file, name, line;
	uint64_t address;
	size_t last_stack; /* the latest that entered it, from 1 */
};

/* The samples at one position, or with a callee, the calls from there. */
struct key {
	uint32_t function, file, line, callee;
	uint64_t address;
};

struct record {
	struct key key;
	uint64_t calls;
	uint64_t costs[]; /* by column */
};

struct graph {
	const struct pp_profile *profile;
	const struct pp_view *view;
	FILE *out;
	struct pp_paths paths;
	struct names objects, files, symbols;
	OP_VEC(struct function) functions;
	struct op_tally numbers; /* by address of the symbol or application */
	struct op_tally bearers; /* how many functions have each name */
	struct op_map known; /* it owns the records */
	OP_VEC(const struct record *) records;
	struct pp_steps steps;
	size_t stacks; /* so far */
};

static uint32_t file_of(struct graph *graph, const char *file)
{
	return pp_texts_number(&graph->files.texts, file ?: UNKNOWN);
}

/* callgrind_annotate would add up namesakes, so they are numbered. */
static bool name_function(struct graph *graph, struct function *function,
			  const char *name)
{
	uint32_t plain = pp_texts_number(&graph->symbols.texts, name);
	uint64_t earlier = op_tally_get(&graph->bearers, plain);
	OP_AUTO(free)
	char *unique = earlier ? op_format("%s #%" PRIu64, name, earlier + 1) :
				 strdup(name);

	if (!unique || !op_tally_add(&graph->bearers, plain, 1))
		return false;
	function->name = pp_texts_number(&graph->symbols.texts, unique);
	return true;
}

static char *name_of(const struct pp_view *view, const struct pp_function *like)
{
	if (!like->image)
		return strdup(PP_CUT_NAME);

	const char *file = pp_image_name(like->image, view->long_filenames);
	if (!like->symbol)
		return op_format("[application %s]", file);

	const char *shown = pp_symbol_shown(like->symbol, view->demangle);
	return pp_function_is_named(like) ? strdup(shown) :
					    op_format("%s [%s]", shown, file);
}

/* With an image but no symbol, @like is an application. 0 without memory. */
static uint32_t function_of(struct graph *graph, const struct pp_function *like)
{
	const struct pp_symbol *symbol = like->symbol;
	uintptr_t key = (uintptr_t)symbol ?: (uintptr_t)like->image;
	uint32_t known = op_tally_get(&graph->numbers, key);
	if (known)
		return known;

	OP_AUTO(free) char *name = name_of(graph->view, like);
	struct function function = {
		.object = pp_texts_number(
			&graph->objects.texts,
			like->image ? pp_image_name(like->image, true) :
				      UNKNOWN),
		.file = file_of(graph, symbol ? symbol->location.file : NULL),
		.line = symbol ? symbol->location.line : 0,
		.address = symbol ? symbol->address : 0,
	};
	if (!name || !name_function(graph, &function, name) ||
	    !op_vec_push(&graph->functions, function) ||
	    !op_tally_add(&graph->numbers, key, graph->functions.count))
		return 0;
	return graph->functions.count;
}

/* That of @step, or of its calls to @callee. NULL without memory. */
static struct record *record_of(struct graph *graph, const struct pp_step *step,
				uint32_t callee)
{
	struct key key = { .function = function_of(graph, step->function),
			   .line = step->location.line,
			   .callee = callee };
	if (!key.function)
		return NULL;

	key.file = step->location.file ?
			   file_of(graph, step->location.file) :
			   graph->functions.at[key.function - 1].file;
	if (step->place && graph->view->details)
		key.address = step->place->address;

	struct record *record =
		op_map_ensure(&graph->known, &key, sizeof(key),
			      sizeof(*record) + graph->profile->columns.count *
							sizeof(uint64_t));
	if (!record || record->key.function)
		return record;
	record->key = key;
	return op_vec_push(&graph->records, record) ? record : NULL;
}

static void charge(struct record *record, const struct pp_column *column,
		   uint64_t count)
{
	record->costs[column->index] =
		op_add_saturating(record->costs[column->index], count);
}

static bool add_call(struct graph *graph, const struct pp_step *from,
		     const struct pp_function *to,
		     const struct pp_column *column, uint64_t count)
{
	uint32_t number = function_of(graph, to);
	struct record *record = number ? record_of(graph, from, number) : NULL;
	if (!record)
		return false;

	struct function *callee = &graph->functions.at[number - 1];
	record->calls = op_add_saturating(record->calls, count);
	if (callee->last_stack != graph->stacks)
		charge(record, column, count);
	callee->last_stack = graph->stacks;
	return true;
}

static bool add_stack(struct graph *graph, const struct pp_stack *stack)
{
	const struct pp_stacks *stacks = &graph->profile->stacks;
	const struct pp_function application = { .image = stack->application };
	struct pp_steps *steps = &graph->steps;

	graph->stacks++;
	steps->count = 0;
	for (uint32_t node = stack->node; node;
	     node = stacks->frames.at[node - 1].parent)
		if (!pp_steps_add(steps, graph->profile, &graph->paths, node))
			return false;
	if ((stacks->recorded || steps->count > 1) &&
	    !op_vec_push(steps, (struct pp_step){ .function = &application }))
		return false;
	for (size_t i = steps->count; i > 1; i--)
		if (!add_call(graph, &steps->at[i - 1],
			      steps->at[i - 2].function, stack->column,
			      stack->count))
			return false;

	struct record *self = record_of(graph, &steps->at[0], 0);
	if (self)
		charge(self, stack->column, stack->count);
	return self;
}

static struct pp_function function_at(const struct pp_site *site)
{
	return (struct pp_function){
		.image = site->image,
		.symbol = &site->image->symbols.at[pp_site_place(site)->symbol],
	};
}

/* A classic session has these in place of stacks. */
static bool add_arc(struct graph *graph, const struct pp_arc *arc)
{
	const struct pp_place *place = pp_site_place(&arc->caller);
	struct pp_function caller = function_at(&arc->caller);
	struct pp_function callee = function_at(&arc->callee);
	struct pp_step from = { &caller, place, place->location };

	graph->stacks++;
	return !arc->callee.selected ||
	       !pp_view_shows(graph->view, callee.symbol->name) ||
	       add_call(graph, &from, &callee, arc->column, arc->count);
}

static int by_key(const void *left, const void *right)
{
	const struct key *a = &(*(const struct record *const *)left)->key;
	const struct key *b = &(*(const struct record *const *)right)->key;

	return OP_COMPARE(a->function, b->function)	  ?:
		       OP_COMPARE(a->file, b->file)	  ?:
		       OP_COMPARE(a->line, b->line)	  ?:
		       OP_COMPARE(a->address, b->address) ?:
		       OP_COMPARE(a->callee, b->callee);
}

static bool finish_names(struct names *names)
{
	names->written = calloc(names->texts.printable.count + 1, sizeof(bool));
	return names->written && !names->texts.failed;
}

static bool build(struct graph *graph)
{
	op_vec_for_each(count, &graph->paths.counts)
		if (count->stack->count && !add_stack(graph, count->stack))
			return false;
	op_vec_for_each(arc, &graph->profile->arcs)
		if (!graph->profile->stacks.recorded && !add_arc(graph, arc))
			return false;
	op_vec_sort(&graph->records, by_key);
	return finish_names(&graph->objects) && finish_names(&graph->files) &&
	       finish_names(&graph->symbols);
}

/* The format has no room for more than letters, digits and underscores. */
static void print_event(const struct graph *graph,
			const struct pp_column *column)
{
	char buffer[PP_LABEL_SIZE];
	const char *label = pp_event_label(graph->profile, column, buffer);

	fputs(isalpha((unsigned char)*label) ? " " : " E", graph->out);
	for (; *label; label++)
		fputc(isalnum((unsigned char)*label) ? *label : '_',
		      graph->out);
}

static void print_meaning(const struct graph *graph, const char *tag,
			  const struct pp_column *column)
{
	fputs(tag, graph->out);
	print_event(graph, column);
	fputs(" : samples", graph->out);
	if (column->period)
		fprintf(graph->out, " of %" PRIu64 " %s", column->period,
			pp_column_unit(column));
	fputc('\n', graph->out);
}

static void print_header(const struct graph *graph)
{
	fputs("# callgrind format\nversion: 1\ncreator: " PP_EXPORTER "\n",
	      graph->out);
	op_vec_for_each(column, &graph->profile->columns) {
		print_meaning(graph, "desc:", *column);
		print_meaning(graph, "event:", *column);
	}
	fprintf(graph->out, "positions: %sline\nevents:",
		graph->view->details ? "instr " : "");
	op_vec_for_each(column, &graph->profile->columns)
		print_event(graph, *column);
	fputc('\n', graph->out);
}

/* The number comes first, so that no name can be taken for one. */
static void print_name(FILE *out, const char *tag, struct names *names,
		       uint32_t number)
{
	const char *text = names->texts.printable.at[number];

	fprintf(out, "%s=(%" PRIu32 ")", tag, number + 1);
	/* Readers trim a name, and take an empty one for a reference. */
	if (!names->written[number])
		fprintf(out, " %s", text[strspn(text, " ")] ? text : UNKNOWN);
	names->written[number] = true;
	fputc('\n', out);
}

static void print_position(const struct graph *graph, uint64_t address,
			   uint32_t line)
{
	if (graph->view->details)
		fprintf(graph->out, "0x%" PRIx64 " ", address);
	fprintf(graph->out, "%" PRIu32, line);
}

static void print_record(struct graph *graph, const struct record *record)
{
	FILE *out = graph->out;

	if (record->key.callee) {
		const struct function *callee =
			&graph->functions.at[record->key.callee - 1];

		print_name(out, "cob", &graph->objects, callee->object);
		print_name(out, "cfi", &graph->files, callee->file);
		print_name(out, "cfn", &graph->symbols, callee->name);
		fprintf(out, "calls=%" PRIu64 " ", record->calls);
		print_position(graph, callee->address, callee->line);
		fputc('\n', out);
	}
	print_position(graph, record->key.address, record->key.line);
	for (size_t i = 0; i < graph->profile->columns.count; i++)
		fprintf(out, " %" PRIu64, record->costs[i]);
	fputc('\n', out);
}

static void print_records(struct graph *graph)
{
	struct key last = { 0 };
	FILE *out = graph->out;

	op_vec_for_each(record, &graph->records) {
		const struct key *key = &(*record)->key;
		const struct function *function =
			&graph->functions.at[key->function - 1];

		if (key->function != last.function) {
			fputc('\n', out);
			print_name(out, "ob", &graph->objects,
				   function->object);
			print_name(out, "fl", &graph->files, function->file);
			print_name(out, "fn", &graph->symbols, function->name);
			last.file = function->file;
		}
		if (key->file != last.file)
			print_name(out, "fi", &graph->files, key->file);
		print_record(graph, *record);
		last = *key;
	}
}

static void print_totals(const struct graph *graph)
{
	fputs("\ntotals:", graph->out);
	for (size_t i = 0; i < graph->profile->columns.count; i++) {
		uint64_t total = 0;

		op_vec_for_each(record, &graph->records)
			if (!(*record)->key.callee)
				total = op_add_saturating(total,
							  (*record)->costs[i]);
		fprintf(graph->out, " %" PRIu64, total);
	}
	fputc('\n', graph->out);
}

static void release_names(struct names *names)
{
	pp_texts_release(&names->texts);
	free(names->written);
}

static void release_graph(struct graph *graph)
{
	pp_paths_release(&graph->paths);
	release_names(&graph->objects);
	release_names(&graph->files);
	release_names(&graph->symbols);
	op_vec_release(&graph->functions);
	op_tally_release(&graph->numbers);
	op_tally_release(&graph->bearers);
	op_map_release(&graph->known, free);
	op_vec_release(&graph->records);
	op_vec_release(&graph->steps);
}
OP_DEFINE_AUTO_VALUE(struct graph, release_graph)

static struct op_error *write_callgrind(FILE *out,
					const struct pp_report *report)
{
	OP_AUTO(release_graph)
	struct graph graph = { .profile = report->profile,
			       .view = report->view,
			       .out = out };

	OP_TRY(pp_export_paths(report->profile, report->view, &graph.paths));
	if (!build(&graph))
		return op_error_nomem();
	print_header(&graph);
	print_records(&graph);
	print_totals(&graph);
	return NULL;
}

const struct pp_format pp_format_callgrind = { .name = "callgrind",
					       .needs = PP_NEED_STACKS |
							PP_NEED_ARCS,
					       .place_lines = true,
					       .write = write_callgrind };
