/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the parts of an XML report share. Scripts know its line breaks. */
#ifndef PP_FORMAT_XML_WRITER_H
#define PP_FORMAT_XML_WRITER_H

#include "pp/format/xml_plan.h"

struct pp_xml_symbols {
	struct pp_xml_symbol **at;
	size_t count, room;
};

struct pp_xml {
	FILE *out;
	const struct pp_report *report;
	struct pp_xml_plan plan;
	/* The symbols mentioned so far (xml_tables.h); the map owns them. */
	struct op_map symbol_map;
	struct pp_xml_symbols symbols; /* by id */
};

/** Escaped. What XML cannot hold, and control characters, become \xNN. */
void pp_xml_text(FILE *out, const char *text);

/** A blank, then NAME="VALUE". */
void pp_xml_attribute(FILE *out, const char *name, const char *value);

/** Likewise; PP_ALL is "all". */
void pp_xml_number(FILE *out, const char *name, uint64_t value);

/** A count element, unless @count is 0. One in a @detail always has a class. */
void pp_xml_count(const struct pp_xml *xml, const struct pp_column *column,
		  uint64_t count, bool detail);

/** From the declaration to the classes; the profile element stays open. */
void pp_xml_header(const struct pp_xml *xml);

#endif
