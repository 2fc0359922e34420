/* SPDX-License-Identifier: GPL-2.0-or-later */
#include <inttypes.h>

#include "libutil/text.h"
#include "pp/annotate/listing.h"
#include "pp/annotate/source.h"

#define NO_MORE_LINES UINT64_MAX

struct walk {
	FILE *out;
	const struct pp_annotation *annotation;
	const struct pp_source_file *file;
	size_t share, symbol; /* the next of each */
};

void pp_source_print_total(FILE *out, const struct pp_annotation *annotation,
			   const struct pp_source_file *file)
{
	fputs(PP_SOURCE_TOTAL_MARK, out);
	op_print_text(out, file->plain_name);
	fputs("\"\n * \n * ", out);
	pp_listing_counts(out, annotation, &file->cells);
	fputs("\n */\n\n\n", out);
}

static uint64_t share_line(const struct walk *walk)
{
	return walk->share < walk->file->shares.count ?
		       walk->file->shares.at[walk->share].line :
		       NO_MORE_LINES;
}

static uint64_t symbol_line(const struct walk *walk)
{
	return walk->symbol < walk->file->symbols.count ?
		       walk->file->symbols.at[walk->symbol]
			       ->symbol->location.line :
		       NO_MORE_LINES;
}

/* The totals of the symbols that begin on @line, and a newline. */
static struct op_error *end_line(struct walk *walk, uint64_t line)
{
	size_t first = walk->symbol;

	while (symbol_line(walk) == line)
		walk->symbol++;
	if (walk->symbol > first)
		OP_TRY(pp_listing_totals(walk->out, walk->annotation,
					 walk->file->symbols.at + first,
					 walk->symbol - first));
	fputc('\n', walk->out);
	return NULL;
}

static struct op_error *print_line(struct walk *walk, uint64_t line,
				   const char *text)
{
	OP_AUTO(op_vec_release) struct pp_cells sum = { 0 };

	for (; share_line(walk) == line; walk->share++)
		if (!pp_annotation_add(
			    &sum, &walk->file->shares.at[walk->share].cells))
			return op_error_nomem();
	pp_listing_line(walk->out, walk->annotation, &sum, text);
	return end_line(walk, line);
}

static uint64_t next_line(const struct walk *walk)
{
	return OP_MIN(share_line(walk), symbol_line(walk));
}

static struct op_error *print_past_end(struct walk *walk)
{
	for (uint64_t line; (line = next_line(walk)) != NO_MORE_LINES;) {
		char note[64];

		snprintf(note, sizeof(note),
			 "/* line %" PRIu64 ", past the end of the file */",
			 line);
		OP_TRY(print_line(walk, line, note));
	}
	return NULL;
}

/* Line 0 comes last, so that every other line keeps its number. */
static struct op_error *print_text(struct walk *walk,
				   const struct pp_source_text *text)
{
	struct walk start = *walk;

	while (share_line(walk) == 0)
		walk->share++;
	while (symbol_line(walk) == 0)
		walk->symbol++;
	for (size_t i = 0; i < text->lines.count; i++)
		OP_TRY(print_line(walk, i + 1, text->lines.at[i]));
	OP_TRY(print_past_end(walk));
	if (next_line(&start) != 0)
		return NULL;
	return print_line(&start, 0,
			  "/* code that the compiler gave no line */");
}

struct op_error *pp_source_print_lines(FILE *out,
				       const struct pp_annotation *annotation,
				       const struct pp_source_file *file,
				       const struct pp_source_text *text)
{
	struct walk walk = { .out = out,
			     .annotation = annotation,
			     .file = file };

	if (text->path)
		return print_text(&walk, text);
	while (symbol_line(&walk) != NO_MORE_LINES)
		OP_TRY(end_line(&walk, symbol_line(&walk)));
	return NULL;
}
