/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The text of an assembly listing: objdump's, behind a margin of counts. */
#include <inttypes.h>
#include <string.h>

#include "libutil/text.h"
#include "pp/annotate/assembly.h"
#include "pp/annotate/listing.h"
#include "pp/annotate/source_text.h"

/* The lines shown before one that comes for the first time. */
#define CONTEXT_LINES 5

struct source {
	struct pp_source_text text;
	bool read;
	/* How far the listing of @code has come in this file. */
	const struct pp_code *code;
	uint32_t latest, highest;
};

struct printer {
	FILE *out;
	const struct pp_annotation *annotation;
	bool with_source;
	struct op_map sources; /* by name */
	const struct pp_disassembly *image;
	const struct pp_code *code;
};

static void print_plain(const struct printer *printer, const char *text)
{
	pp_listing_line(printer->out, printer->annotation, NULL, text);
	putc('\n', printer->out);
}

/* Each line of @text, which may be NULL. False without memory. */
static bool print_lines(const struct printer *printer, const char *text)
{
	OP_AUTO(free) char *copy = strdup(text ?: "");

	for (char *rest = copy; rest && *rest;)
		print_plain(printer, strsep(&rest, "\n"));
	return copy;
}

/* NULL without memory. */
static struct source *source_named(struct printer *printer, const char *name)
{
	struct source *source = op_map_ensure(&printer->sources, name,
					      strlen(name), sizeof(*source));
	if (!source)
		return NULL;
	if (!source->read)
		pp_source_text_read(&source->text, printer->annotation,
				    printer->image->image, name);
	source->read = true;
	if (source->code != printer->code)
		source->latest = source->highest = 0;
	source->code = printer->code;
	return source;
}

/* False without memory. */
static bool print_source(struct printer *printer, struct pp_location at)
{
	if (!printer->with_source || !at.file || !at.line)
		return true;

	struct source *source = source_named(printer, at.file);
	if (!source || source->latest == at.line)
		return source;

	uint64_t line = at.line > CONTEXT_LINES ? at.line - CONTEXT_LINES : 1;
	if (source->highest >= line)
		line = OP_MIN((uint64_t)source->highest + 1, at.line);
	for (const char *text;
	     line <= at.line &&
	     (text = pp_source_text_line(&source->text, line));
	     line++)
		print_plain(printer, text);
	source->latest = at.line;
	source->highest = OP_MAX(source->highest, at.line);
	return true;
}

/* The digits of the last address and at least one blank, in fours. */
static int address_width(const struct printer *printer)
{
	const struct pp_code *code = printer->code;
	uint64_t last = code->instructions.at[code->instructions.count - 1]
				.place.address;
	unsigned int digits = (64 - __builtin_clzll(last | 1) + 3) / 4;

	return (int)OP_MIN(digits / 4 * 4 + 4, printer->image->address_digits);
}

static bool print_instruction(const struct printer *printer,
			      const struct pp_row *row, int width)
{
	OP_AUTO(free)
	char *line = op_format("%*" PRIx64 ":\t%s", width, row->place->address,
			       row->instruction ?: "(not in the file)");
	if (!line)
		return false;
	pp_listing_line(printer->out, printer->annotation, &row->cells, line);
	putc('\n', printer->out);
	return true;
}

/* False without memory. */
static bool print_instructions(struct printer *printer,
			       const struct pp_row *row)
{
	const struct pp_instruction *at = printer->code->instructions.at;
	int width = address_width(printer);

	for (size_t i = 0; i < row->children.count; i++) {
		if (i && at[i - 1].place.offset + at[i - 1].size <
				 at[i].place.offset)
			print_plain(printer, "\t...");
		if (!print_lines(printer, at[i].remarks) ||
		    !print_source(printer, at[i].place.location) ||
		    !print_instruction(printer, &row->children.at[i], width))
			return false;
	}
	return print_lines(printer, printer->code->last_remarks);
}

static void print_title(const struct printer *printer, const char *before,
			const char *name, const char *after, const char *last)
{
	print_plain(printer, "");
	pp_listing_line(printer->out, printer->annotation, NULL, before);
	op_print_text(printer->out, name);
	fprintf(printer->out, "%s%s\n", after, last);
}

static void print_heading(const struct printer *printer)
{
	const struct pp_disassembly *image = printer->image;
	const struct pp_code *code = printer->code;

	print_title(printer, "", image->file, ":     file format ",
		    image->format);
	print_plain(printer, "");
	print_title(printer, "Disassembly of section ", code->section, ":", "");
	print_plain(printer, "");
	fprintf(printer->out, "%0*" PRIx64 " <%s>:", (int)image->address_digits,
		code->instructions.at[0].place.address, code->label);
}

static struct op_error *print_symbol(struct printer *printer,
				     const struct pp_row *row)
{
	bool readable = printer->code->section && printer->code->label;

	if (readable) {
		print_heading(printer);
	} else {
		pp_listing_line(printer->out, printer->annotation, NULL,
				"No code from ");
		op_print_text(printer->out, row->image->record->path);
		putc(':', printer->out);
	}
	OP_TRY(pp_listing_totals(printer->out, printer->annotation, &row, 1));
	putc('\n', printer->out);
	return !readable || print_instructions(printer, row) ? NULL :
							       op_error_nomem();
}

static struct op_error *print_all(struct printer *printer,
				  const struct pp_assembly *assembly)
{
	const struct pp_row *row = assembly->rows.at;

	op_vec_for_each(image, &assembly->images) {
		printer->image = image;
		OP_TRY(pp_listing_opening(printer->out, printer->annotation));
		op_vec_for_each(code, &image->codes) {
			printer->code = code;
			OP_TRY(print_symbol(printer, row++));
		}
	}
	return NULL;
}

static void free_source(void *source)
{
	pp_source_text_release(&((struct source *)source)->text);
	free(source);
}

struct op_error *pp_assembly_print(FILE *out,
				   const struct pp_annotation *annotation,
				   const struct pp_assembly *assembly,
				   bool source)
{
	struct printer printer = { .out = out,
				   .annotation = annotation,
				   .with_source = source };
	struct op_error *err = print_all(&printer, assembly);

	op_map_release(&printer.sources, free_source);
	return err;
}
