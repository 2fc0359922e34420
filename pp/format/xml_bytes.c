/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The table of each symbol's code, in an XML report with details. */
#include "pp/format/facts.h"
#include "pp/format/xml_tables.h"
#include "pp/select/query.h"
#include "pp/symbols/disassemble.h"

/* Where the code of a symbol is among the works. */
struct request {
	size_t id, work, code;
};

struct batch {
	OP_VEC(struct pp_disassembly) works; /* one for each image */
	OP_VEC(struct request) requests;
};

/* NULL without memory. */
static struct pp_disassembly *work_for(struct batch *batch,
				       struct pp_image *image)
{
	struct pp_disassembly fresh = { .image = image };

	op_vec_for_each(work, &batch->works)
		if (work->image == image)
			return work;
	if (!op_vec_push(&batch->works, fresh))
		return NULL;
	return &batch->works.at[batch->works.count - 1];
}

static bool ask_for(struct batch *batch, const struct pp_xml_symbol *entry)
{
	const struct pp_row *row = entry->row;
	if (!pp_row_is_named(row) || !row->symbol->size ||
	    !entry->details.count)
		return true;

	struct pp_disassembly *work = work_for(batch, row->image);
	struct pp_code code = { .symbol = row->symbol };
	if (!work || !op_vec_push(&work->codes, code))
		return false;

	struct request request = { entry->id, work - batch->works.at,
				   work->codes.count - 1 };
	return op_vec_push(&work->codes.at[request.code].places,
			   entry->details.at[0].row->place) &&
	       op_vec_push(&batch->requests, request);
}

static struct op_error *write_batch(const struct pp_xml *xml,
				    const struct pp_xml_symbols *listing,
				    struct batch *batch)
{
	struct pp_disassembler how = { .search = &xml->report->query->search,
				       .hex = true };

	op_vec_for_each(entry, listing)
		if (!ask_for(batch, *entry))
			return op_error_nomem();
	OP_TRY(pp_disassemble(&how, batch->works.at, batch->works.count));

	fputs("<bytestable>\n", xml->out);
	op_vec_for_each(request, &batch->requests) {
		const struct pp_code *code =
			&batch->works.at[request->work].codes.at[request->code];
		const char *hex = code->instructions.at[0].text;

		if (hex)
			fprintf(xml->out, "<bytes  id=\"%zu\">\n%s</bytes>\n",
				request->id, hex);
	}
	fputs("</bytestable>\n", xml->out);
	return NULL;
}

struct op_error *pp_xml_bytes(const struct pp_xml *xml,
			      const struct pp_xml_symbols *listing)
{
	struct batch batch = { 0 };
	struct op_error *err = write_batch(xml, listing, &batch);

	op_vec_for_each(work, &batch.works)
		pp_disassembly_release(work);
	op_vec_release(&batch.works);
	op_vec_release(&batch.requests);
	return err;
}
