/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/fleet/upload.h"

#include <inttypes.h>

/* A machine and its clone number their segments alike, but end them apart. */
struct op_error *pp_progress_ask(struct pp_server *server,
				 const struct odb_commit *commit,
				 uint64_t origin, const char *host,
				 struct pp_progress *ret)
{
	struct named {
		const char *host;
		uint64_t position, sealed, missed, end_ms;
	};
	static const struct pp_field fields[] = {
		{ "host", PP_TEXT, offsetof(struct named, host) },
		{ "max(segment)", PP_NUMBER, offsetof(struct named, position) },
		{ "maxIf(segment, end_ms IN doubts)", PP_NUMBER,
		  offsetof(struct named, sealed) },
		{ "max(missed)", PP_NUMBER, offsetof(struct named, missed) },
		{ "max(end_ms)", PP_NUMBER, offsetof(struct named, end_ms) },
		{ 0 },
	};
	OP_AUTO(odb_bytes_release) struct odb_bytes ends = { 0 };
	struct odb_cursor rows = { 0 };

	pp_add_number(&ends, 0);
	op_vec_for_each(segment, &commit->segments)
		if (odb_queue_is_in_doubt(&commit->state.queue, segment))
			pp_add_number(&ends, segment->end_ms);
	if (ends.failed)
		return op_error_nomem();

	const struct pp_http_part set = { "doubts",
					  pp_numbers_of(&ends).bytes };
	*ret = (struct pp_progress){ 0 };
	OP_TRY(pp_server_select(
		server, (struct pp_select){ fields, &set, 1 }, &rows,
		"FROM batches WHERE origin = %" PRIu64 " GROUP BY host",
		origin));
	for (struct named row; pp_row_take(&rows, fields, &row);) {
		if (strcmp(row.host, host) == 0)
			ret->own = row.position;
		ret->any = OP_MAX(ret->any, row.position);
		ret->sealed = OP_MAX(ret->sealed, row.sealed);
		ret->missed = OP_MAX(ret->missed, row.missed);
		ret->end_ms = OP_MAX(ret->end_ms, row.end_ms);
	}
	return pp_server_check_end(server, rows);
}

static struct op_error *ask_known(struct pp_server *server,
				  const struct pp_batch *batch,
				  enum pp_table_index table,
				  struct op_tally *known)
{
	static const struct pp_field fields[] = { { "id", PP_NUMBER, 0 },
						  { 0 } };
	OP_AUTO(odb_bytes_release) struct odb_bytes ids = { 0 };
	struct odb_cursor rows = { 0 };

	op_vec_for_each(entry, &batch->dictionaries[table].entries)
		pp_add_number(&ids, entry->id);
	if (ids.failed)
		return op_error_nomem();

	const struct pp_http_part set = { "wanted", pp_numbers_of(&ids).bytes };
	OP_TRY(pp_server_select(
		server, (struct pp_select){ fields, &set, 1 }, &rows,
		"FROM %s WHERE day = '%s' AND id IN wanted",
		pp_tables[table].name, pp_day_text(batch->row.day).at));
	for (uint64_t id; pp_row_take(&rows, fields, &id);)
		if (!op_tally_add(known, id, 1))
			return op_error_nomem();
	return pp_server_check_end(server, rows);
}

/* Hosts run much the same code, so the fleet has most of a batch's names. */
static struct op_error *upload_names(struct pp_server *server,
				     const struct pp_batch *batch,
				     enum pp_table_index table)
{
	const struct pp_dictionary *dictionary = &batch->dictionaries[table];
	OP_AUTO(op_tally_release) struct op_tally known = { 0 };
	OP_AUTO(odb_bytes_release) struct odb_bytes rows = { 0 };

	if (dictionary->entries.count)
		OP_TRY(ask_known(server, batch, table, &known));
	op_vec_for_each(entry, &dictionary->entries)
		if (!op_tally_get(&known, entry->id))
			odb_bytes_add(&rows, dictionary->rows.at + entry->first,
				      entry->size);
	return pp_server_insert(server, pp_tables[table].name,
				pp_tables[table].fields, &rows);
}

struct op_error *pp_batch_upload(struct pp_server *server,
				 const struct pp_batch *batch)
{
	const struct pp_table *samples = &pp_tables[PP_SAMPLES];
	const struct pp_table *batches = &pp_tables[PP_BATCHES];
	OP_AUTO(odb_bytes_release) struct odb_bytes row = { 0 };

	for (size_t i = 0; i < PP_DICTIONARIES; i++)
		OP_TRY(upload_names(server, batch, i));
	OP_TRY(pp_server_insert(server, samples->name, samples->fields,
				&batch->samples));
	pp_row_add(&row, batches->fields, &batch->row);
	OP_TRY(pp_server_insert(server, batches->name, batches->fields, &row));
	pp_server_forget_answers(server);
	return NULL;
}
