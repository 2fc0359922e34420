/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The classic XML report, schema 3.1: its tree of counts. */
#include "pp/format/format.h"
#include "pp/format/xml_tables.h"

/* Neighbouring rows of a thread. */
struct span {
	const struct pp_xml_thread *thread;
	size_t start, end;
};

static const struct pp_row *row_at(struct span span, size_t index)
{
	return span.thread->rows.at[index];
}

static struct span all_rows(const struct pp_xml_thread *thread)
{
	return (struct span){ thread, 0, thread->rows.count };
}

/* Remove from @rest the rows of its first application, or its first image. */
static struct span take(struct span *rest, bool one_image)
{
	const struct pp_row *first = row_at(*rest, rest->start);
	struct span taken = *rest;

	for (; rest->start < rest->end; rest->start++) {
		const struct pp_row *row = row_at(*rest, rest->start);

		if (row->application != first->application ||
		    (one_image && row->image != first->image))
			break;
	}
	taken.end = rest->start;
	return taken;
}

static uint64_t sum(struct span span, const struct pp_column *column)
{
	uint64_t total = 0;

	for (size_t i = span.start; i < span.end; i++)
		total = op_add_saturating(total,
					  pp_cells_get(&row_at(span, i)->cells,
						       column->index));
	return total;
}

static void write_sums(const struct pp_xml *xml, struct span span)
{
	op_vec_for_each(column, &span.thread->columns)
		pp_xml_count(xml, *column, sum(span, *column), false);
}

static void close_symbol(const struct pp_xml *xml, const struct pp_row *row,
			 const struct pp_xml_thread *thread)
{
	op_vec_for_each(column, &thread->columns)
		pp_xml_count(xml, *column,
			     pp_cells_get(&row->cells, (*column)->index),
			     false);
	fputs("</symbol>\n", xml->out);
}

static void open_image(FILE *out, const char *tag, const struct pp_image *image)
{
	fprintf(out, "<%s ", tag);
	pp_xml_attribute(out, "name", image->record->path);
	fputs(">\n", out);
}

/* Below a module's symbol, each arc names its own module. */
static bool write_arc(struct pp_xml *xml, const struct pp_row *arc,
		      const struct pp_xml_thread *thread, bool in_module)
{
	const struct pp_xml_symbol *symbol = pp_xml_mention(xml, arc);
	if (!symbol)
		return false;

	if (in_module)
		open_image(xml->out, "module", arc->image);
	fprintf(xml->out, "<symbol  idref=\"%zu\"%s>\n", symbol->id,
		arc->self ? " self=\"true\"" : "");
	close_symbol(xml, arc, thread);
	if (in_module)
		fputs("</module>\n", xml->out);
	return true;
}

static bool write_arcs(struct pp_xml *xml, const char *tag,
		       const struct pp_rows *arcs,
		       const struct pp_xml_thread *thread, bool in_module)
{
	if (!xml->report->view->callgraph)
		return true;

	fprintf(xml->out, "<%s>\n", tag);
	op_vec_for_each(arc, arcs)
		if ((arc->self || pp_xml_thread_has(thread, arc)) &&
		    !write_arc(xml, arc, thread, in_module))
			return false;
	fprintf(xml->out, "</%s>\n", tag);
	return true;
}

static bool write_symbol(struct pp_xml *xml, const struct pp_row *row,
			 const struct pp_xml_thread *thread, bool in_module)
{
	struct pp_xml_symbol *symbol = pp_xml_mention(xml, row);
	if (!symbol)
		return false;

	size_t first_detail = symbol->details.count;
	if (!pp_xml_add_details(symbol, row, thread))
		return false;
	fprintf(xml->out, "<symbol  idref=\"%zu\"", symbol->id);
	if (symbol->details.count > first_detail)
		fprintf(xml->out, " detaillo=\"%zu\" detailhi=\"%zu\"",
			first_detail, symbol->details.count - 1);
	fputs(">\n", xml->out);
	if (!write_arcs(xml, "callers", &row->callers, thread, in_module) ||
	    !write_arcs(xml, "callees", &row->callees, thread, in_module))
		return false;
	close_symbol(xml, row, thread);
	return true;
}

static bool write_image(struct pp_xml *xml, struct span image, bool as_module)
{
	if (as_module)
		open_image(xml->out, "module",
			   row_at(image, image.start)->image);
	write_sums(xml, image);
	for (size_t i = image.start; i < image.end; i++)
		if (!write_symbol(xml, row_at(image, i), image.thread,
				  as_module))
			return false;
	if (as_module)
		fputs("</module>\n", xml->out);
	return true;
}

/* Those images that are modules, or those that are not. */
static bool write_images(struct pp_xml *xml, struct span rest, bool modules)
{
	while (rest.start < rest.end) {
		const struct pp_row *first = row_at(rest, rest.start);
		struct span image = take(&rest, true);
		bool module = xml->plan.by_thread ||
			      first->image != first->application;

		if (module == modules && !write_image(xml, image, module))
			return false;
	}
	return true;
}

static bool write_binaries(struct pp_xml *xml, struct span rest)
{
	while (rest.start < rest.end) {
		struct span binary = take(&rest, false);

		open_image(xml->out, "binary",
			   row_at(binary, binary.start)->application);
		if (!write_images(xml, binary, false) ||
		    !write_images(xml, binary, true))
			return false;
		fputs("</binary>\n", xml->out);
	}
	return true;
}

static bool write_thread(struct pp_xml *xml, const struct pp_xml_thread *thread)
{
	if (!thread->rows.count)
		return true;

	fputs("<thread ", xml->out);
	pp_xml_number(xml->out, "tid", thread->tid);
	fputs(">\n", xml->out);
	write_sums(xml, all_rows(thread));
	if (!write_images(xml, all_rows(thread), true))
		return false;
	fputs("</thread>\n", xml->out);
	return true;
}

/*
 * A process that called exec has several applications. It is named after the
 * one with the most samples in a column. NULL if it has no row.
 */
static const struct pp_image *main_application(const struct pp_xml_thread *at,
					       const struct pp_xml_thread *end)
{
	const struct pp_image *best = NULL;
	uint64_t most = 0;

	for (; at < end; at++) {
		for (struct span rest = all_rows(at); rest.start < rest.end;) {
			struct span rows = take(&rest, false);

			op_vec_for_each(column, &at->columns) {
				uint64_t samples = sum(rows, *column);

				if (samples >= most)
					best = row_at(rows, rows.start)
						       ->application;
				most = OP_MAX(most, samples);
			}
		}
	}
	return best;
}

/* Its counts are those of its threads, one after another. */
static bool write_process(struct pp_xml *xml, const struct pp_xml_thread *first,
			  const struct pp_xml_thread *end)
{
	const struct pp_image *application = main_application(first, end);
	if (!application)
		return true;

	fputs("<process ", xml->out);
	pp_xml_number(xml->out, "pid", first->tgid);
	pp_xml_attribute(xml->out, "name", application->record->path);
	fputs(">\n", xml->out);
	for (const struct pp_xml_thread *at = first; at < end; at++)
		write_sums(xml, all_rows(at));
	for (const struct pp_xml_thread *at = first; at < end; at++)
		if (!write_thread(xml, at))
			return false;
	fputs("</process>\n", xml->out);
	return true;
}

static bool write_tree(struct pp_xml *xml)
{
	const struct pp_xml_thread *first = xml->plan.threads.at;
	const struct pp_xml_thread *end = first + xml->plan.threads.count;

	if (!xml->plan.by_thread)
		return write_binaries(xml, all_rows(first));
	for (const struct pp_xml_thread *at = first; at < end; first = at) {
		while (at < end && at->tgid == first->tgid)
			at++;
		if (!write_process(xml, first, at))
			return false;
	}
	return true;
}

static struct op_error *write_document(struct pp_xml *xml)
{
	OP_TRY(pp_xml_plan_make(xml->report, &xml->plan));
	pp_xml_header(xml);
	if (!write_tree(xml))
		return op_error_nomem();
	OP_TRY(pp_xml_tables(xml));
	fputs("</profile>\n", xml->out);
	return NULL;
}

static struct op_error *write_xml(FILE *out, const struct pp_report *report)
{
	struct pp_xml xml = { .out = out, .report = report };
	struct op_error *err = write_document(&xml);

	pp_xml_tables_release(&xml);
	pp_xml_plan_release(&xml.plan);
	return err;
}

const struct pp_format pp_format_xml = {
	.name = "xml",
	.write = write_xml,
};
