/* SPDX-License-Identifier: GPL-2.0-or-later */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <zlib.h>

#include "libdb/fields.h"
#include "libdb/reader.h"
#include "libdb/saved.h"
#include "libutil/file.h"
#include "libutil/text.h"

#define HOW_TO_SAVE "give a file that opreport --format=profile wrote"
/* Deflate packs nothing tighter than this. */
#define RATIO_MAX 1032

/* What the sessions of one file point into. */
struct contents {
	struct odb_lender lender;
	struct odb_bytes blocks;
	struct op_map names; /* by id */
};

static void free_names(void *names)
{
	odb_names_release(names);
	free(names);
}

static void free_contents(struct odb_lender *lender)
{
	struct contents *contents = (struct contents *)lender;

	op_map_release(&contents->names, free_names);
	odb_bytes_release(&contents->blocks);
	free(contents);
}

static struct op_error *damaged(const char *path)
{
	return op_error_new(0, "copy it again, or save it again",
			    "the saved profile %s is damaged or cut short",
			    path);
}

static struct op_error *find_packed(struct odb_cursor file, const char *path,
				    struct odb_cursor *ret)
{
	unsigned int role = odb_header_role(file);

	OP_TRY(op_error_wrap(odb_header_check(file), "cannot read %s", path));
	if (!odb_header_begun(file) || (role && role != ODB_ROLE_PROFILE))
		return op_error_new(0, HOW_TO_SAVE, "%s is not a saved profile",
				    path);

	struct odb_blocks blocks = odb_blocks_of(file);
	size_t found = 0;
	for (struct odb_block block; odb_blocks_next(&blocks, &block);) {
		if (block.kind == ODB_KIND_PACKED) {
			*ret = block.payload;
			found++;
		}
	}
	return blocks.damaged || found != 1 ? damaged(path) : NULL;
}

static struct op_error *inflate_into(struct odb_bytes *blocks,
				     struct odb_cursor packed, const char *path)
{
	uint64_t size = odb_take_varint(&packed);
	if (!size || size / RATIO_MAX > odb_cursor_left(&packed))
		return damaged(path);

	blocks->at = malloc(size);
	if (!blocks->at)
		return op_error_nomem();

	uLongf made = size;
	int result = uncompress(blocks->at, &made, packed.at,
				odb_cursor_left(&packed));
	if (result == Z_MEM_ERROR)
		return op_error_nomem();
	blocks->count = blocks->room = size;
	return result == Z_OK && made == size ? NULL : damaged(path);
}

static struct odb_blocks blocks_of(const struct contents *contents)
{
	return odb_blocks_of(
		odb_cursor_of(contents->blocks.at, contents->blocks.count));
}

static struct op_error *read_names(struct contents *contents, const char *path)
{
	struct odb_blocks blocks = blocks_of(contents);
	bool any_session = false;

	for (struct odb_block block; odb_blocks_next(&blocks, &block);) {
		any_session |= block.kind == ODB_KIND_SESSION;
		if (block.kind != ODB_KIND_NAMES)
			continue;

		uint64_t id = odb_take_varint(&block.payload);
		if (op_map_get(&contents->names, &id, sizeof(id)))
			return damaged(path);

		struct odb_names *names = op_map_ensure(
			&contents->names, &id, sizeof(id), sizeof(*names));
		if (!names || !odb_names_take(&block.payload, names))
			return op_error_nomem();
		if (block.payload.bad)
			return damaged(path);
	}
	return blocks.damaged || !any_session ? damaged(path) : NULL;
}

static bool take_commit_record(void *context, enum odb_kind kind, void *record)
{
	struct odb_commit *commit = context;

	if (kind == ODB_KIND_LEDGER) {
		commit->ledger = *(const struct odb_ledger *)record;
		free(record);
	} else {
		free(commit->interval);
		commit->interval = record;
	}
	return true;
}

/* False without memory. */
static bool add_file(struct odb_snapshot *snapshot, struct odb_cursor bytes,
		     bool *faulty)
{
	const struct odb_record_sink sink = { 1 << ODB_KIND_LEDGER |
						      1 << ODB_KIND_INTERVALS,
					      take_commit_record,
					      &snapshot->commit };
	const struct odb_file like = { .name = "",
				       .length = odb_cursor_left(&bytes),
				       .role = odb_header_role(bytes) };

	*faulty |= !like.role;
	if (like.role == ODB_ROLE_COMMIT)
		return odb_records_read(bytes, &sink, faulty);

	struct odb_file *file = odb_record_copy(ODB_KIND_FILES, &like);
	if (!file || !op_vec_push(&snapshot->commit.files, file)) {
		free(file);
		return false;
	}
	return op_vec_push(&snapshot->files,
			   (struct odb_mapped){ .file = file, .bytes = bytes });
}

static void note_fault(void *faulty, const struct op_error *warning)
{
	(void)warning;
	*(bool *)faulty = true;
}

/* Go through all that @session holds, so that no report meets a fault. */
static struct op_error *load(struct odb_session *session,
			     struct odb_cursor files, const char *path)
{
	bool faulty = false;
	const struct op_warnings faults = { note_fault, &faulty };

	session->snapshot.borrowed = true;
	session->snapshot.path = strdup(path);
	if (!session->snapshot.path)
		return op_error_nomem();
	while (odb_cursor_left(&files))
		if (!add_file(&session->snapshot, odb_take_sized(&files),
			      &faulty))
			return op_error_nomem();
	session->warnings = &faults;

	struct op_error *err = odb_session_load_all(session);
	session->warnings = NULL;
	return err ?: faulty || files.bad ? damaged(path) : NULL;
}

static void attach_names(struct odb_session *session,
			 const struct contents *contents)
{
	static const struct odb_names none;

	op_map_for_each(entry, &session->catalog.records[ODB_KIND_IMAGES]) {
		struct odb_image *image = entry->value;

		image->names =
			op_map_get(&contents->names, &image->names_id, sizeof(image->names_id)) ?:
				&none;
	}
}

static struct op_error *read_session(struct contents *contents,
				     struct odb_cursor in, const char *path,
				     const struct odb_saved_sink *sink)
{
	struct odb_cursor text = odb_take_sized(&in);
	uint64_t flags = odb_take_varint(&in);
	struct odb_cursor files = odb_take_sized(&in);
	if (in.bad)
		return damaged(path);

	OP_AUTO(free)
	char *name = strndup((const char *)text.at, odb_cursor_left(&text));
	OP_AUTO(odb_session_close)
	struct odb_session *session = calloc(1, sizeof(*session));
	if (!name || !session)
		return op_error_nomem();

	session->only_classic = flags & ODB_SAVED_CLASSIC;
	session->lender = &contents->lender;
	contents->lender.users++;
	OP_TRY(load(session, files, path));
	attach_names(session, contents);
	session->warnings = sink->warnings;
	return sink->take(sink->context, name, OP_MOVE(session));
}

static struct op_error *read_contents(struct contents *contents,
				      const char *path,
				      const struct odb_saved_sink *sink)
{
	OP_TRY(read_names(contents, path));

	struct odb_blocks blocks = blocks_of(contents);
	for (struct odb_block block; odb_blocks_next(&blocks, &block);)
		if (block.kind == ODB_KIND_SESSION)
			OP_TRY(read_session(contents, block.payload, path,
					    sink));
	return NULL;
}

struct op_error *odb_draft_open(struct odb_draft *draft, const char *path,
				const struct odb_saved_sink *sink)
{
	struct contents *contents =
		draft->blocks.failed ? NULL : calloc(1, sizeof(*contents));
	if (!contents)
		return op_error_nomem();
	contents->lender = (struct odb_lender){ 1, free_contents };
	contents->blocks = draft->blocks;
	*draft = (struct odb_draft){ 0 };

	struct op_error *err = read_contents(contents, path, sink);
	odb_lender_drop(&contents->lender);
	return err;
}

struct op_error *odb_saved_unpack(struct odb_cursor file, const char *path,
				  const struct odb_saved_sink *sink)
{
	OP_AUTO(odb_draft_release) struct odb_draft draft = { 0 };
	struct odb_cursor packed = { 0 };

	OP_TRY(find_packed(file, path, &packed));
	OP_TRY(inflate_into(&draft.blocks, packed, path));
	return odb_draft_open(&draft, path, sink);
}

struct op_error *odb_saved_read(const char *path,
				const struct odb_saved_sink *sink)
{
	OP_AUTO(close) int fd = op_open_regular(AT_FDCWD, path);
	OP_AUTO(odb_unmap) struct odb_cursor file = { 0 };
	int result = fd < 0 ? fd : odb_map(fd, UINT64_MAX, &file);

	if (result)
		return op_error_new(-result, HOW_TO_SAVE, "cannot read %s",
				    path);
	return odb_saved_unpack(file, path, sink);
}
