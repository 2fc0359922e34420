/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The rows of the dictionaries that a result refers to. */
#include "pp/fleet/result.h"

#include "libutil/text.h"

union record {
	struct pp_entry entry;
	struct pp_image_row image;
	struct pp_function_row function;
	struct pp_series_row series;
	struct pp_stack_row stack;
};

/* The ids that are needed, in each dictionary. */
struct wants {
	struct pp_result *result;
	struct op_tally ids[PP_DICTIONARIES];
	bool failed;
};

static void release_wants(struct wants *wants)
{
	for (size_t i = 0; i < PP_DICTIONARIES; i++)
		op_tally_release(&wants->ids[i]);
}
OP_DEFINE_AUTO_VALUE(struct wants, release_wants)

static void want(struct wants *wants, enum pp_table_index table, uint64_t id)
{
	wants->failed |= !op_tally_add(&wants->ids[table], id, 1);
}

static void want_parts(struct wants *wants, enum pp_table_index table,
		       const union record *record)
{
	if (table == PP_FUNCTIONS) {
		want(wants, PP_IMAGES, record->function.image);
	} else if (table == PP_SERIES) {
		want(wants, PP_IMAGES, record->series.application);
		want(wants, PP_IMAGES, record->series.image);
	} else if (table == PP_STACKS) {
		const struct pp_array *functions = &record->stack.functions;

		want(wants, PP_SERIES, record->stack.series);
		for (size_t i = 0; i < functions->count; i++)
			want(wants, PP_FUNCTIONS, pp_array_at(functions, i));
	}
}

static struct op_error *check_found(const struct wants *wants,
				    enum pp_table_index table)
{
	op_tally_for_each(id, &wants->ids[table])
		if (!pp_result_get(wants->result, table, id->key))
			return op_error_new(
				0,
				"if old days are being dropped, try again; else leave those days out with since:",
				"%s has samples whose rows in the table %s are missing",
				wants->result->server->address.base,
				pp_tables[table].name);
	return NULL;
}

static struct op_error *fetch(struct wants *wants, enum pp_table_index index)
{
	struct pp_result *result = wants->result;
	const struct pp_table *table = &pp_tables[index];
	OP_AUTO(odb_bytes_release) struct odb_bytes ids = { 0 };
	struct odb_cursor rows = { 0 };

	op_tally_for_each(id, &wants->ids[index])
		if (!pp_result_get(result, index, id->key))
			pp_add_number(&ids, id->key);
	if (ids.failed || wants->failed)
		return op_error_nomem();
	if (!ids.count)
		return NULL;

	const struct pp_http_part set = { "wanted", pp_numbers_of(&ids).bytes };
	OP_TRY(pp_server_select(
		result->server, (struct pp_select){ table->fields, &set, 1 },
		&rows,
		"FROM %s WHERE day >= '%s' AND day <= '%s' AND id IN wanted LIMIT 1 BY id",
		table->name, pp_day_text(result->first_day).at,
		pp_day_text(result->last_day).at));
	for (union record row = { 0 };
	     pp_row_take(&rows, table->fields, &row);) {
		void *kept = op_map_ensure(&result->entries[index],
					   &row.entry.id, sizeof(row.entry.id),
					   table->record_size);
		if (!kept)
			return op_error_nomem();
		memcpy(kept, &row, table->record_size);
		want_parts(wants, index, &row);
	}
	return pp_server_check_end(result->server, rows) ?:
		       check_found(wants, index);
}

struct op_error *pp_result_look_up(struct pp_result *result,
				   enum pp_table_index table,
				   const struct op_tally *ids)
{
	OP_AUTO(release_wants) struct wants wants = { .result = result };

	wants.failed = !op_tally_add_all(&wants.ids[table], ids);
	for (size_t i = table + 1; i--;)
		OP_TRY(fetch(&wants, i));
	return NULL;
}

/* Returns how many bytes of @text were read. */
static size_t read_hex(uint8_t *bytes, size_t room, const char *text)
{
	size_t size = 0;

	for (; size < room && text[0] && text[1]; size++, text += 2) {
		const char digits[] = { text[0], text[1], '\0' };

		bytes[size] = (uint8_t)strtoul(digits, NULL, 16);
	}
	return size;
}

struct odb_image pp_result_image(const struct pp_result *result, uint64_t id)
{
	const struct pp_image_row *row = pp_result_get(result, PP_IMAGES, id);
	struct odb_image image = { .kind = row->kind,
				   .path = row->path,
				   .identity.size = row->size };
	struct op_identity *identity = &image.identity;

	read_hex(identity->hash, OP_HASH_SIZE, row->hash);
	identity->build_id_size =
		read_hex(identity->build_id, OP_BUILD_ID_MAX, row->build_id);
	return image;
}

void pp_result_release(struct pp_result *result)
{
	free(result->batches);
	free(result->machine_name);
	op_map_release(&result->hosts, NULL);
	op_vec_release(&result->counts);
	for (size_t i = 0; i < PP_DICTIONARIES; i++)
		op_map_release(&result->entries[i], free);
}
