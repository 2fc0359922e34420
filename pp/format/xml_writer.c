/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/format/xml_writer.h"

#include <inttypes.h>

#include "pp/format/utf8.h"

void pp_xml_text(FILE *out, const char *text)
{
	static const char *const entities[UINT8_MAX + 1] = {
		['&'] = "&amp;",  ['<'] = "&lt;",    ['>'] = "&gt;",
		['"'] = "&quot;", ['\''] = "&apos;",
	};

	while (*text) {
		unsigned char byte = *text;
		size_t size = pp_utf8_printable_size(text);

		if (entities[byte])
			fputs(entities[byte], out);
		else if (size)
			fwrite(text, 1, size, out);
		else
			fprintf(out, PP_BYTE_ESCAPE, byte);
		text += size ?: 1;
	}
}

void pp_xml_attribute(FILE *out, const char *name, const char *value)
{
	fprintf(out, " %s=\"", name);
	pp_xml_text(out, value);
	fputc('"', out);
}

void pp_xml_number(FILE *out, const char *name, uint64_t value)
{
	if (value == PP_ALL)
		pp_xml_attribute(out, name, "all");
	else
		fprintf(out, " %s=\"%" PRIu64 "\"", name, value);
}

void pp_xml_count(const struct pp_xml *xml, const struct pp_column *column,
		  uint64_t count, bool detail)
{
	if (!count)
		return;
	if (xml->plan.classes.count > 1)
		fprintf(xml->out, "<count  class=\"c%zu\">\n",
			xml->plan.class_of[column->index]);
	else
		fputs(detail ? "<count  class=\"\">\n" : "<count>\n", xml->out);
	fprintf(xml->out, "%" PRIu64 "</count>\n", count);
}
