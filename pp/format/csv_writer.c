/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/format/csv_writer.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "libutil/text.h"
#include "pp/format/utf8.h"

/*
 * A spreadsheet that splits on semicolons or tabs takes no notice of our
 * quotes, so for it a cell can begin after any of these.
 */
#define BREAKS ";\t\r\n"

static bool begins_formula(const char *text)
{
	/* Some locales take the full-width signs too. */
	static const char *const signs[] = { "=",      "+",	 "-",
					     "@",      "\uff1d", "\uff0b",
					     "\uff0d", "\uff20" };

	text += strspn(text, " \t\r\n\"");
	for (size_t i = 0; i < OP_COUNT(signs); i++)
		if (op_skip_prefix(text, signs[i]))
			return true;
	return false;
}

/* Returns the bytes of @text that it used. */
static size_t write_character(FILE *out, const char *text)
{
	size_t size = strchr(BREAKS, *text) ? 1 : pp_utf8_printable_size(text);

	if (*text == '"')
		fputc('"', out);
	if (size)
		fwrite(text, 1, size, out);
	else
		fprintf(out, PP_BYTE_ESCAPE, (unsigned char)*text);
	return size ?: 1;
}

static void write_defused(FILE *out, const char *text)
{
	if (*text == '\t' || *text == '\r' || begins_formula(text))
		fputc('\'', out);
	while (*text) {
		bool breaks = strchr(BREAKS, *text);

		text += write_character(out, text);
		if (breaks && begins_formula(text))
			fputc('\'', out);
	}
}

void pp_csv_empty(struct pp_csv *csv)
{
	if (csv->follows)
		fputc(',', csv->out);
	csv->follows = true;
}

void pp_csv_text(struct pp_csv *csv, const char *text)
{
	pp_csv_empty(csv);
	if (!text)
		return;

	const char *quote = strpbrk(text, ",\"" BREAKS) ? "\"" : "";
	fputs(quote, csv->out);
	write_defused(csv->out, text);
	fputs(quote, csv->out);
}

void pp_csv_number(struct pp_csv *csv, uint64_t number)
{
	pp_csv_empty(csv);
	fprintf(csv->out, "%" PRIu64, number);
}

void pp_csv_number_unless(struct pp_csv *csv, uint64_t number, uint64_t absent)
{
	if (number == absent)
		pp_csv_empty(csv);
	else
		pp_csv_number(csv, number);
}

void pp_csv_real(struct pp_csv *csv, double number)
{
	pp_csv_empty(csv);
	if (isfinite(number))
		fprintf(csv->out, "%.9g", number);
}

void pp_csv_address(struct pp_csv *csv, uint64_t address)
{
	pp_csv_empty(csv);
	fprintf(csv->out, "0x%" PRIx64, address);
}

void pp_csv_end_record(struct pp_csv *csv)
{
	fputs("\r\n", csv->out);
	csv->follows = false;
}
