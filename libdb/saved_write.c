/* SPDX-License-Identifier: GPL-2.0-or-later */
#include <string.h>
#include <zlib.h>

#include "libdb/block.h"
#include "libdb/reader.h"
#include "libdb/saved.h"

static size_t begin_block(struct odb_draft *draft)
{
	if (!draft->blocks.count)
		odb_header_add(&draft->blocks, ODB_ROLE_PROFILE);
	return odb_block_begin(&draft->blocks);
}

void odb_draft_session(struct odb_draft *draft, const char *name, bool classic,
		       const struct odb_writer *writer)
{
	struct odb_bytes *out = &draft->blocks;
	size_t begun = begin_block(draft);

	odb_bytes_sized(out, name, strlen(name));
	odb_bytes_varint(out, classic ? ODB_SAVED_CLASSIC : 0);
	odb_bytes_nest(out, odb_writer_files(writer));
	odb_block_end(out, begun, ODB_KIND_SESSION);
}

void odb_draft_names(struct odb_draft *draft, uint64_t id,
		     const struct odb_names *names)
{
	size_t begun = begin_block(draft);

	odb_bytes_varint(&draft->blocks, id);
	odb_names_add(&draft->blocks, names);
	odb_block_end(&draft->blocks, begun, ODB_KIND_NAMES);
}

struct op_error *odb_draft_pack(const struct odb_draft *draft,
				struct odb_bytes *file)
{
	const struct odb_bytes *blocks = &draft->blocks;
	uLongf size = compressBound(blocks->count);
	OP_AUTO(free) Bytef *packed = malloc(size);

	if (blocks->failed || !packed ||
	    compress(packed, &size, blocks->at, blocks->count) != Z_OK)
		return op_error_nomem();
	odb_header_add(file, ODB_ROLE_PROFILE);

	size_t begun = odb_block_begin(file);
	odb_bytes_varint(file, blocks->count);
	odb_bytes_add(file, packed, size);
	odb_block_end(file, begun, ODB_KIND_PACKED);
	return file->failed ? op_error_nomem() : NULL;
}

void odb_draft_release(struct odb_draft *draft)
{
	odb_bytes_release(&draft->blocks);
}
