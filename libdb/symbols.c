/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "libdb/symbols.h"

#include <string.h>

#include "libdb/block.h"
#include "libutil/file.h"

#define SHORT_NAME 32

/* A symbol is stored as it differs from the one before it in its block. */
struct previous {
	uint64_t offset;
	struct odb_bytes name; /* a NUL follows its bytes */
};

struct odb_symbols_writer {
	int fd;
	struct odb_bytes payload;
	struct previous previous;
	uint64_t count;
};

/* Keep @shared bytes of the name, and add @size more. False without memory. */
static bool change_name(struct odb_bytes *name, size_t shared, const void *rest,
			size_t size)
{
	name->count = shared;
	odb_bytes_add(name, rest, size);
	odb_bytes_add(name, "", 1);
	name->count = shared + size;
	return !name->failed;
}

static struct op_error *write_bytes(int fd, const struct odb_bytes *bytes)
{
	if (bytes->failed)
		return op_error_nomem();

	int result = op_write_all(fd, bytes->at, bytes->count);
	return result ? op_error_new(-result, NULL, "cannot write symbols") :
			NULL;
}

static struct op_error *write_block(struct odb_symbols_writer *writer,
				    enum odb_kind kind)
{
	OP_AUTO(odb_bytes_release)
	struct odb_bytes block = { .failed = writer->payload.failed };
	size_t begun = odb_block_begin(&block);

	odb_bytes_add(&block, writer->payload.at, writer->payload.count);
	odb_block_end(&block, begun, kind);
	writer->payload.count = 0;
	return write_bytes(writer->fd, &block);
}

struct op_error *odb_symbols_begin(int fd, struct odb_symbols_writer **ret)
{
	OP_AUTO(odb_bytes_release) struct odb_bytes header = { 0 };

	odb_header_add(&header, ODB_ROLE_SYMBOLS);
	OP_TRY(write_bytes(fd, &header));

	struct odb_symbols_writer *writer = calloc(1, sizeof(*writer));
	if (!writer)
		return op_error_nomem();
	writer->fd = fd;
	*ret = writer;
	return NULL;
}

static size_t shared_prefix(const struct odb_bytes *previous, const char *name)
{
	size_t shared = 0;

	while (shared < previous->count &&
	       previous->at[shared] == (uint8_t)name[shared])
		shared++;
	return shared;
}

struct op_error *odb_symbols_add(struct odb_symbols_writer *writer,
				 const struct odb_symbol *symbol)
{
	struct previous *previous = &writer->previous;
	struct odb_bytes *out = &writer->payload;

	if (previous->name.failed)
		return op_error_nomem();
	if (symbol->offset < previous->offset)
		return op_error_new(0, NULL, "symbol %s is out of order",
				    symbol->name);
	if (!out->count)
		previous->offset = previous->name.count = 0;

	size_t shared = shared_prefix(&previous->name, symbol->name);
	const char *rest = symbol->name + shared;
	odb_bytes_varint(out, symbol->offset - previous->offset);
	odb_bytes_varint(out, symbol->size);
	odb_bytes_varint(out, (uint8_t)symbol->type);
	odb_bytes_varint(out, shared);
	odb_bytes_sized(out, rest, strlen(rest));
	previous->offset = symbol->offset;
	writer->count++;
	if (!change_name(&previous->name, shared, rest, strlen(rest)))
		return op_error_nomem();
	return out->count < ODB_BLOCK_TARGET ?
		       NULL :
		       write_block(writer, ODB_KIND_SYMBOLS);
}

struct op_error *odb_symbols_finish(struct odb_symbols_writer *writer)
{
	if (writer->payload.count)
		OP_TRY(write_block(writer, ODB_KIND_SYMBOLS));
	odb_bytes_varint(&writer->payload, writer->count);
	return write_block(writer, ODB_KIND_SYMBOLS_END);
}

void odb_symbols_free(struct odb_symbols_writer *writer)
{
	if (!writer)
		return;
	odb_bytes_release(&writer->payload);
	odb_bytes_release(&writer->previous.name);
	free(writer);
}

struct reading {
	struct op_error *(*visit)(void *context,
				  const struct odb_symbol *symbol);
	void *context;
	uint64_t count, least_offset;
	bool damaged;
};

/* Turn @symbol into the next. Its name is @name, of *@length bytes. */
static void take_symbol(struct odb_cursor *in, struct odb_symbol *symbol,
			char *name, size_t *length)
{
	symbol->offset += odb_take_varint(in);
	symbol->size = odb_take_varint(in);
	symbol->type = (char)odb_take_varint(in);

	uint64_t shared = odb_take_varint(in);
	struct odb_cursor rest = odb_take_sized(in);
	if (shared > *length) {
		odb_cursor_fail(in);
		return;
	}
	*length = shared + odb_cursor_left(&rest);
	/* A copy of fixed size needs no call, and no guess at a branch. */
	if (odb_cursor_left(&rest) <= SHORT_NAME &&
	    in->end - rest.at >= SHORT_NAME)
		memcpy(name + shared, rest.at, SHORT_NAME);
	else
		memcpy(name + shared, rest.at, odb_cursor_left(&rest));
	name[*length] = '\0';
}

static struct op_error *read_block(struct reading *reading,
				   struct odb_cursor in)
{
	/* Each byte of a name is a byte of its block. */
	OP_AUTO(free) char *name = malloc(odb_cursor_left(&in) + SHORT_NAME);
	struct odb_symbol symbol = { .name = name };
	size_t length = 0;

	if (!name)
		return op_error_nomem();
	while (odb_cursor_left(&in)) {
		take_symbol(&in, &symbol, name, &length);
		if (in.bad || symbol.offset < reading->least_offset) {
			reading->damaged = true;
			break;
		}
		reading->least_offset = symbol.offset;
		reading->count++;
		OP_TRY(reading->visit(reading->context, &symbol));
	}
	return NULL;
}

static struct op_error *read_file(struct reading *reading,
				  struct odb_cursor file)
{
	struct odb_blocks blocks = odb_blocks_of(file);
	bool ended = false;

	for (struct odb_block block; odb_blocks_next(&blocks, &block);) {
		if (block.kind == ODB_KIND_SYMBOLS)
			OP_TRY(read_block(reading, block.payload));
		else if (block.kind == ODB_KIND_SYMBOLS_END)
			ended = odb_take_varint(&block.payload) ==
				reading->count;
	}
	if (ended && !blocks.damaged && !reading->damaged)
		return NULL;
	return op_error_new(0, NULL, "the symbols are damaged or cut short");
}

struct op_error *
odb_symbols_read(int fd,
		 struct op_error *(*visit)(void *context,
					   const struct odb_symbol *symbol),
		 void *context)
{
	struct reading reading = { .visit = visit, .context = context };
	OP_AUTO(odb_unmap) struct odb_cursor file = { 0 };
	int result = odb_map(fd, UINT64_MAX, &file);

	if (result)
		return op_error_new(-result, NULL, "cannot read symbols");
	OP_TRY(odb_header_check(file));
	return read_file(&reading, file);
}
