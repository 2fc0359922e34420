/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "libdb/generated.h"

#include "libdb/block.h"

void odb_generated_begin(struct odb_bytes *out)
{
	odb_header_add(out, ODB_ROLE_GENERATED);
}

void odb_code_add(struct odb_bytes *codes, const struct odb_code *code)
{
	odb_bytes_varint(codes, code->kind);
	odb_bytes_varint(codes, code->address);
	odb_bytes_varint(codes, code->size);
	odb_bytes_varint(codes, code->after_ms);
	odb_bytes_varint(codes, code->by_ms - code->after_ms);
	odb_bytes_varint(codes, code->index);
	odb_bytes_sized(codes, code->name ?: "", code->name_size);
}

void odb_generated_add(struct odb_bytes *out, const struct odb_bytes *codes)
{
	size_t begun = odb_block_begin(out);

	out->failed |= codes->failed;
	odb_bytes_add(out, codes->at, codes->count);
	odb_block_end(out, begun, ODB_KIND_GENERATED);
}

static bool take_code(struct odb_cursor *in, struct odb_code *ret)
{
	ret->kind = odb_take_varint(in);
	ret->address = odb_take_varint(in);
	ret->size = odb_take_varint(in);
	ret->after_ms = odb_take_varint(in);
	ret->by_ms = ret->after_ms + odb_take_varint(in);
	ret->index = odb_take_varint(in);

	struct odb_cursor name = odb_take_sized(in);
	ret->name = (const char *)name.at;
	ret->name_size = odb_cursor_left(&name);
	return !in->bad && ret->by_ms >= ret->after_ms &&
	       ret->size <= UINT64_MAX - ret->address;
}

static struct op_error *damaged(void)
{
	return op_error_new(0, NULL, "the names are damaged");
}

/* Whether @rest is nothing, or less than the block that it begins. */
static bool is_unfinished(struct odb_cursor rest)
{
	size_t size = odb_cursor_left(&rest);

	return size < ODB_BLOCK_HEAD_SIZE ||
	       odb_load(rest.at + 4, 4) > size - ODB_BLOCK_HEAD_SIZE;
}

struct op_error *odb_generated_read(struct odb_cursor file,
				    bool (*visit)(void *context,
						  const struct odb_code *code),
				    void *context)
{
	OP_TRY(odb_header_check(file));

	struct odb_blocks blocks = odb_blocks_of(file);
	struct odb_cursor rest = blocks.rest;
	for (struct odb_block block; odb_blocks_next(&blocks, &block);) {
		if (blocks.damaged)
			return damaged();
		rest = blocks.rest;
		while (block.kind == ODB_KIND_GENERATED &&
		       odb_cursor_left(&block.payload)) {
			struct odb_code code;

			if (!take_code(&block.payload, &code))
				return damaged();
			if (!visit(context, &code))
				return op_error_nomem();
		}
	}
	return is_unfinished(rest) ? NULL : damaged();
}
