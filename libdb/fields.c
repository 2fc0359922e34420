/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "libdb/fields.h"

#include <string.h>

#include "libutil/tally.h"

/* A field begins with its tag, shifted, and this bit if it is not a number. */
#define SIZED 1

static void add_sized(struct odb_bytes *out, unsigned int tag, const void *data,
		      size_t size)
{
	odb_bytes_varint(out, tag << 1 | SIZED);
	odb_bytes_sized(out, data, size);
}

static void add_field(struct odb_bytes *out, const struct odb_field *field,
		      const void *member)
{
	static const uint8_t no_hash[OP_HASH_SIZE];
	const uint64_t *number = member;
	const char *const *text = member;
	const struct op_identity *identity = member;

	switch (field->type) {
	case ODB_FIELD_NUMBER:
		if (*number) {
			odb_bytes_varint(out, field->tag << 1);
			odb_bytes_varint(out, *number);
		}
		break;
	case ODB_FIELD_TEXT:
		if (*text)
			add_sized(out, field->tag, *text, strlen(*text));
		break;
	case ODB_FIELD_HASH:
		if (memcmp(identity->hash, no_hash, OP_HASH_SIZE) != 0)
			add_sized(out, field->tag, identity->hash,
				  OP_HASH_SIZE);
		break;
	case ODB_FIELD_BUILD_ID:
		if (identity->build_id_size)
			add_sized(out, field->tag, identity->build_id,
				  identity->build_id_size);
		break;
	}
}

void odb_record_add(struct odb_bytes *out, enum odb_kind kind,
		    const void *record)
{
	const struct odb_schema *schema = &odb_schemas[kind];
	OP_AUTO(odb_bytes_release) struct odb_bytes body = { 0 };

	for (size_t i = 0; i < schema->field_count; i++)
		add_field(&body, &schema->fields[i],
			  (const char *)record + schema->fields[i].offset);
	odb_bytes_nest(out, &body);
}

void odb_record_add_block(struct odb_bytes *out, enum odb_kind kind,
			  const void *record)
{
	size_t begun = odb_block_begin(out);

	odb_record_add(out, kind, record);
	odb_block_end(out, begun, kind);
}

void odb_records_add_blocks(struct odb_bytes *out, enum odb_kind kind,
			    const struct odb_bytes *list)
{
	struct odb_cursor rest = odb_cursor_of(list->at, list->count);

	out->failed |= list->failed;
	while (odb_cursor_left(&rest)) {
		const uint8_t *first = rest.at;
		size_t begun = odb_block_begin(out);

		while (odb_cursor_left(&rest) &&
		       rest.at - first < ODB_BLOCK_TARGET)
			odb_take_sized(&rest);
		odb_bytes_add(out, first, rest.at - first);
		odb_block_end(out, begun, kind);
	}
}

/* False if @value does not suit @field. A text is kept at *@strings. */
static bool set_sized(const struct odb_field *field, void *member,
		      struct odb_cursor value, char **strings)
{
	struct op_identity *identity = member;
	size_t size = odb_cursor_left(&value);

	if (field->type == ODB_FIELD_TEXT && !memchr(value.at, '\0', size)) {
		*(const char **)member = memcpy(*strings, value.at, size);
		*strings += size + 1;
	} else if (field->type == ODB_FIELD_HASH && size == OP_HASH_SIZE) {
		memcpy(identity->hash, value.at, size);
	} else if (field->type == ODB_FIELD_BUILD_ID &&
		   size <= OP_BUILD_ID_MAX && !identity->build_id_size) {
		memcpy(identity->build_id, value.at, size);
		identity->build_id_size = size;
	} else {
		return false;
	}
	return true;
}

/* Numbers add up, since several tags may stand for one cause of loss. */
static bool set_number(const struct odb_field *field, void *member,
		       uint64_t value)
{
	uint64_t *number = member;

	if (field->type != ODB_FIELD_NUMBER)
		return false;
	*number = op_add_saturating(*number, value);
	return true;
}

static bool take_field(struct odb_cursor *body, enum odb_kind kind,
		       char *record, char **strings)
{
	uint64_t key = odb_take_varint(body);
	const struct odb_field *field = odb_schema_field(kind, key >> 1);
	struct odb_cursor sized = { 0 };
	uint64_t number = 0;

	if (key & SIZED)
		sized = odb_take_sized(body);
	else
		number = odb_take_varint(body);
	if (body->bad || !field)
		return !body->bad;
	if (key & SIZED)
		return set_sized(field, record + field->offset, sized, strings);
	return set_number(field, record + field->offset, number);
}

/* The record in @body, even if that turns out bad. NULL without memory. */
static void *decode(struct odb_cursor *body, enum odb_kind kind)
{
	const struct odb_schema *schema = &odb_schemas[kind];
	/* A text's tag and length leave room for its NUL. */
	char *record = calloc(1, schema->size + odb_cursor_left(body));
	if (!record)
		return NULL;

	for (size_t i = 0; i < schema->field_count; i++) {
		const struct odb_field *field = &schema->fields[i];

		if (field->fallback)
			*(const char **)(record + field->offset) =
				field->fallback;
	}

	char *strings = record + schema->size;
	while (odb_cursor_left(body))
		if (!take_field(body, kind, record, &strings))
			odb_cursor_fail(body);
	return record;
}

void *odb_record_copy(enum odb_kind kind, const void *record)
{
	OP_AUTO(odb_bytes_release) struct odb_bytes list = { 0 };

	odb_record_add(&list, kind, record);
	if (list.failed)
		return NULL;

	struct odb_cursor in = odb_cursor_of(list.at, list.count);
	struct odb_cursor body = odb_take_sized(&in);
	return decode(&body, kind);
}

static bool read_block(struct odb_block block,
		       const struct odb_record_sink *sink, bool *damaged)
{
	while (odb_cursor_left(&block.payload)) {
		struct odb_cursor body = odb_take_sized(&block.payload);
		OP_AUTO(free) void *record = decode(&body, block.kind);

		if (!record)
			return false;
		if (body.bad)
			*damaged = true;
		else if (!sink->take(sink->context, block.kind,
				     OP_MOVE(record)))
			return false;
	}
	return true;
}

bool odb_records_read(struct odb_cursor file,
		      const struct odb_record_sink *sink, bool *damaged)
{
	struct odb_blocks blocks = odb_blocks_of(file);

	for (struct odb_block block; odb_blocks_next(&blocks, &block);)
		if (block.kind < ODB_RECORD_KINDS &&
		    sink->kinds >> block.kind & 1 &&
		    !read_block(block, sink, damaged))
			return false;
	*damaged |= blocks.damaged;
	return true;
}
