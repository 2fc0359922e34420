/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/format/facts.h"

#include <math.h>

#include "libutil/clock.h"

static const char *kind_of(const struct pp_image *image)
{
	static const char *const kinds[] = {
		[ODB_IMAGE_UNKNOWN] = "unknown",
		[ODB_IMAGE_FILE] = "file",
		[ODB_IMAGE_KERNEL] = "kernel",
		[ODB_IMAGE_MODULE] = "module",
		[ODB_IMAGE_ANONYMOUS] = "anonymous",
		[ODB_IMAGE_VDSO] = "vdso",
		[ODB_IMAGE_KERNEL_CODE] = "kernel_code",
	};
	uint64_t kind = image->record->kind;

	if (kind == PP_IMAGE_GROUP)
		return "group";
	return kinds[kind < OP_COUNT(kinds) ? kind : ODB_IMAGE_UNKNOWN];
}

bool pp_row_is_named(const struct pp_row *row)
{
	return row->symbol &&
	       row->symbol != &row->image->symbols.at[PP_NO_SYMBOL];
}

static void add_symbol(struct pp_facts *facts, struct pp_symbol *symbol,
		       const struct pp_view *view)
{
	facts->symbol = pp_symbol_shown(symbol, view->demangle);
	facts->mangled = pp_symbol_is_nameless(symbol) ? NULL : symbol->name;
	facts->inlined = symbol->inlined;
	facts->has_address = true;
	facts->address = symbol->address;
	facts->size = symbol->size;
	facts->location = symbol->location;
}

struct pp_facts pp_facts_of(const struct pp_report *report,
			    const struct pp_row *row)
{
	static const char *const presences[] = {
		[PP_IN_BOTH] = "both",
		[PP_ONLY_FIRST] = "vanished",
		[PP_ONLY_SECOND] = "new",
	};
	struct pp_facts facts = {
		.application = row->application->record->path,
		.image = row->image->record->path,
		.image_kind = kind_of(row->image),
		.presence = report->baseline ? presences[row->presence] : NULL,
	};

	if (pp_row_is_named(row))
		add_symbol(&facts, row->symbol, report->view);
	if (row->image == pp_cut_image() ||
	    row->image == report->profile->waits.preempted)
		facts.symbol = row->symbol->name;
	if (!report->view->tree)
		facts.waits_in = pp_waits_calls_of(
			&report->profile->waits, row->application, row->symbol);
	if (row->place) {
		facts.has_address = true;
		facts.address = row->place->address;
		facts.size = 0;
		facts.location = row->place->location;
	}
	return facts;
}

struct pp_measure pp_measure_of(const struct pp_report *report,
				const struct pp_row *row, size_t column)
{
	return (struct pp_measure){
		.samples = pp_cells_get(&row->cells, column),
		.total = report->totals[column],
		.with_callees = pp_cells_get(&row->total, column),
		.baseline_samples = pp_cells_get(&row->before, column),
		.baseline_total =
			report->baseline ? report->baseline_totals[column] : 0,
		.change = report->baseline ?
				  pp_report_change(report, row, column) :
				  0,
	};
}

static size_t next_cell(const struct pp_cells *cells, size_t from)
{
	size_t i = op_vec_first_from(cells, column, from);

	return i < cells->count ? cells->at[i].column : PP_NO_COLUMN;
}

size_t pp_row_next_column(const struct pp_row *row, size_t from)
{
	size_t now =
		next_cell(row->total.count ? &row->total : &row->cells, from);
	size_t before = next_cell(&row->before, from);

	return OP_MIN(now, before);
}

struct pp_rows pp_row_images(const struct pp_row *row)
{
	struct pp_rows itself = { .at = (struct pp_row *)row, .count = 1 };

	return row->children.count ? row->children : itself;
}

const char *pp_column_unit(const struct pp_column *column)
{
	if (!column->period)
		return NULL;
	return column->event->unit == ODB_UNIT_NANOSECONDS ? "nanoseconds" :
							     "events";
}

double pp_column_seconds(const struct pp_column *column, uint64_t count)
{
	if (!column->period || column->event->unit != ODB_UNIT_NANOSECONDS)
		return NAN;
	return (double)count * column->period / OP_NS_PER_S;
}
