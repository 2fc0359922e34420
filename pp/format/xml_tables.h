/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The tables that end an XML report: symbols, their details and their code. */
#ifndef PP_FORMAT_XML_TABLES_H
#define PP_FORMAT_XML_TABLES_H

#include "pp/format/xml_writer.h"

/** A sampled address of a symbol, as one application and thread has it. */
struct pp_xml_detail {
	const struct pp_row *row;
	const struct pp_xml_thread *thread;
};

/** All applications and threads share a symbol's entry. */
struct pp_xml_symbol {
	size_t id;
	const struct pp_row *row; /* the first that mentioned it */
	OP_VEC(struct pp_xml_detail) details;
	bool listed;
};

/** The entry for the symbol of @row, new if need be. NULL without memory. */
struct pp_xml_symbol *pp_xml_mention(struct pp_xml *xml,
				     const struct pp_row *row);

/** Append those details of @row that @thread has. False without memory. */
OP_MUST_CHECK bool pp_xml_add_details(struct pp_xml_symbol *symbol,
				      const struct pp_row *row,
				      const struct pp_xml_thread *thread);

/** Write the tables of what was mentioned. */
OP_MUST_CHECK struct op_error *pp_xml_tables(struct pp_xml *xml);

/** The last of them. A symbol whose code no file holds is left out. */
OP_MUST_CHECK struct op_error *
pp_xml_bytes(const struct pp_xml *xml, const struct pp_xml_symbols *listing);

void pp_xml_tables_release(struct pp_xml *xml);

#endif
