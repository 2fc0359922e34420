/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/annotate/listing.h"

#include <inttypes.h>
#include <string.h>

#include "libutil/progress.h"
#include "libutil/text.h"
#include "pp/format/classic.h"

#define COLUMN_WIDTH 16

/* The first whose share, in percent, a line reaches. */
static const struct heat {
	double share;
	const char *escape;
} heats[] = {
	{ 5, "\033[1;31m" },
	{ 0.5, "\033[33m" },
};

bool pp_listing_wants_colour(FILE *out)
{
	const char *refusal = getenv("NO_COLOR");

	return isatty(op_stream_fd(out)) && !(refusal && refusal[0]) &&
	       !op_text_equal(getenv("TERM"), "dumb");
}

static void print_interpretation(FILE *out,
				 const struct pp_annotate_request *request)
{
	fputs(" * Interpretation of command line:\n", out);
	if (request->assembly) {
		fputs(" * Output annotated assembly listing with samples\n",
		      out);
		if (!request->objdump_params.count)
			return;
		fputs(" * Passing the following additional arguments to objdump ; \"",
		      out);
		op_vec_for_each(word, &request->objdump_params) {
			op_print_text(out, *word);
			fputc(' ', out);
		}
		fputs("\"\n", out);
		return;
	}
	fputs(" * Output annotated source file with samples\n", out);
	if (request->view.threshold)
		fprintf(out,
			" * Output files where samples count reach %g%% of the samples\n",
			request->view.threshold);
	else
		fputs(" * Output all files\n", out);
}

static struct op_error *print_preamble(FILE *out,
				       const struct pp_annotation *annotation)
{
	OP_AUTO(free) char *text = NULL;
	size_t size;
	FILE *memory = open_memstream(&text, &size);
	if (!memory)
		return op_error_nomem();

	pp_classic_preamble(memory, annotation->profile, annotation->axis);
	if (fclose(memory) != 0)
		return op_error_nomem();
	for (char *rest = text, *line; (line = strsep(&rest, "\n")) && rest;)
		fprintf(out, " * %s\n", line);
	return NULL;
}

struct op_error *pp_listing_opening(FILE *out,
				    const struct pp_annotation *annotation)
{
	const struct pp_annotate_request *request = annotation->request;

	fputs("/* \n * Command line: ", out);
	for (int i = 0; i < request->argc; i++) {
		op_print_text(out, request->argv[i]);
		fputc(' ', out);
	}
	fputs("\n * \n", out);
	print_interpretation(out, request);
	fputs(" * \n", out);
	OP_TRY(print_preamble(out, annotation));
	fputs(" */\n", out);
	return NULL;
}

/* Returns the width. A long count never runs into the column before it. */
static int print_counts(FILE *out, const struct pp_annotation *annotation,
			const struct pp_cells *cells)
{
	char buffer[PP_LABEL_SIZE];
	int width = 0;

	for (size_t i = 0; i < annotation->profile->columns.count; i++) {
		uint64_t count = pp_cells_get(cells, i);

		width += fprintf(out, "%s%*" PRIu64 " %s", i ? " " : "",
				 i ? 5 : 6, count,
				 pp_classic_percent(
					 count, annotation->totals[i], buffer));
	}
	return width;
}

void pp_listing_counts(FILE *out, const struct pp_annotation *annotation,
		       const struct pp_cells *cells)
{
	print_counts(out, annotation, cells);
}

static const char *colour_of(const struct pp_annotation *annotation,
			     const struct pp_cells *cells)
{
	for (size_t i = 0; annotation->colour && i < OP_COUNT(heats); i++)
		if (pp_annotation_share(annotation, cells) >= heats[i].share)
			return heats[i].escape;
	return NULL;
}

void pp_listing_line(FILE *out, const struct pp_annotation *annotation,
		     const struct pp_cells *cells, const char *text)
{
	int margin = COLUMN_WIDTH * (int)annotation->profile->columns.count - 1;
	const char *colour = cells ? colour_of(annotation, cells) : NULL;

	if (colour)
		fputs(colour, out);
	if (cells && cells->count)
		margin -= print_counts(out, annotation, cells);
	fprintf(out, "%*s:", OP_MAX(margin, 1), "");
	pp_listing_text(out, text);
	if (colour)
		fputs("\033[m", out);
}

void pp_listing_text(FILE *out, const char *text)
{
	while (*text) {
		size_t length = strcspn(text, "\t\f");
		OP_AUTO(free) char *part = strndup(text, length);

		op_print_text(out, part ?: "");
		text += length;
		if (*text)
			fputc(*text++, out);
	}
}

struct op_error *pp_listing_totals(FILE *out,
				   const struct pp_annotation *annotation,
				   const struct pp_row *const *symbols,
				   size_t count)
{
	enum pp_demangle style = annotation->request->view.demangle;
	OP_AUTO(op_vec_release) struct pp_cells sum = { 0 };
	if (!count)
		return NULL;

	fputs(" /* ", out);
	for (size_t i = 0; i < count; i++) {
		if (!pp_annotation_add(&sum, &symbols[i]->cells))
			return op_error_nomem();
		op_print_text(out, pp_symbol_shown(symbols[i]->symbol, style));
		fputc(' ', out);
		if (count > 1) {
			print_counts(out, annotation, &symbols[i]->cells);
			fputs(", ", out);
		}
	}
	fputs("total: ", out);
	print_counts(out, annotation, &sum);
	fputs(" */", out);
	return NULL;
}
