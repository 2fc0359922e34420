/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/format/xml_tables.h"

#include <inttypes.h>

#include "libutil/text.h"
#include "pp/format/facts.h"

struct pp_xml_symbol *pp_xml_mention(struct pp_xml *xml,
				     const struct pp_row *row)
{
	uintptr_t key = (uintptr_t)row->symbol;
	struct pp_xml_symbol *symbol = op_map_ensure(
		&xml->symbol_map, &key, sizeof(key), sizeof(*symbol));

	if (!symbol || symbol->row)
		return symbol;
	symbol->id = xml->symbols.count;
	symbol->row = row;
	return op_vec_push(&xml->symbols, symbol) ? symbol : NULL;
}

bool pp_xml_add_details(struct pp_xml_symbol *symbol, const struct pp_row *row,
			const struct pp_xml_thread *thread)
{
	op_vec_for_each(child, &row->children) {
		struct pp_xml_detail detail = { child, thread };

		if (pp_xml_thread_has(thread, child) &&
		    !op_vec_push(&symbol->details, detail))
			return false;
	}
	return true;
}

static bool list_row(const struct pp_xml *xml, const struct pp_row *row,
		     struct pp_xml_symbols *listing)
{
	uintptr_t key = (uintptr_t)row->symbol;
	struct pp_xml_symbol *symbol =
		op_map_get(&xml->symbol_map, &key, sizeof(key));

	if (!symbol || symbol->listed)
		return true;
	symbol->listed = true;
	return op_vec_push(listing, symbol);
}

static bool list_arcs(const struct pp_xml *xml, const struct pp_rows *arcs,
		      struct pp_xml_symbols *listing)
{
	op_vec_for_each(arc, arcs)
		if (!list_row(xml, arc, listing))
			return false;
	return true;
}

/* The file is left out if it is @usual. */
static void write_location(FILE *out, const struct pp_location *location,
			   const char *usual)
{
	if (!location->file)
		return;
	if (!op_text_equal(location->file, usual))
		pp_xml_attribute(out, "file", location->file);
	if (location->line)
		pp_xml_number(out, "line", location->line);
}

static void write_symbol(const struct pp_xml *xml,
			 const struct pp_xml_symbol *entry)
{
	const struct pp_row *row = entry->row;
	enum pp_demangle style = xml->report->view->demangle;

	fprintf(xml->out, "<symboldata  id=\"%zu\" ", entry->id);
	pp_xml_attribute(xml->out, "name",
			 pp_row_is_named(row) ?
				 pp_symbol_shown(row->symbol, style) :
				 row->image->record->path);
	write_location(xml->out, &row->symbol->location, NULL);
	fprintf(xml->out, "  startingaddr=\"%08" PRIx64 "\"/>\n",
		row->symbol->address);
}

static void write_detail(const struct pp_xml *xml,
			 const struct pp_xml_symbol *entry, size_t id)
{
	const struct pp_xml_detail *detail = &entry->details.at[id];
	const struct pp_row *row = detail->row;

	fprintf(xml->out,
		"<detaildata  id=\"%zu\"  vmaoffset=\"%08" PRIx64 "\"", id,
		row->place->address);
	write_location(xml->out, &row->place->location,
		       entry->row->symbol->location.file);
	fputs(">\n", xml->out);
	op_vec_for_each(column, &detail->thread->columns)
		pp_xml_count(xml, *column,
			     pp_cells_get(&row->cells, (*column)->index), true);
	fputs("</detaildata>\n", xml->out);
}

static void write_details(const struct pp_xml *xml)
{
	fputs("<detailtable>\n", xml->out);
	op_vec_for_each(at, &xml->symbols) {
		const struct pp_xml_symbol *entry = *at;

		if (!entry->details.count)
			continue;
		fprintf(xml->out, "<symboldetails  id=\"%zu\">\n", entry->id);
		for (size_t i = 0; i < entry->details.count; i++)
			write_detail(xml, entry, i);
		fputs("</symboldetails>\n", xml->out);
	}
	fputs("</detailtable>\n", xml->out);
}

struct op_error *pp_xml_tables(struct pp_xml *xml)
{
	OP_AUTO(op_vec_release) struct pp_xml_symbols listing = { 0 };

	op_vec_for_each(row, &xml->plan.rows)
		if (!list_row(xml, *row, &listing) ||
		    !list_arcs(xml, &(*row)->callers, &listing) ||
		    !list_arcs(xml, &(*row)->callees, &listing))
			return op_error_nomem();

	fputs("<symboltable>\n", xml->out);
	op_vec_for_each(entry, &listing)
		write_symbol(xml, *entry);
	fputs("</symboltable>\n", xml->out);
	if (!xml->report->view->details)
		return NULL;

	write_details(xml);
	return pp_xml_bytes(xml, &listing);
}

void pp_xml_tables_release(struct pp_xml *xml)
{
	op_vec_for_each(symbol, &xml->symbols)
		op_vec_release(&(*symbol)->details);
	op_vec_release(&xml->symbols);
	op_map_release(&xml->symbol_map, free);
}
