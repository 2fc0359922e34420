/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "libdb/commit.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <xxhash.h>

#include "libdb/fields.h"
#include "libdb/segments.h"
#include "libutil/file.h"
#include "libutil/map.h"

static bool take_record(void *context, enum odb_kind kind, void *taken)
{
	struct odb_commit *commit = context;
	OP_AUTO(free) void *record = taken;

	if (kind == ODB_KIND_LEDGER) {
		commit->ledger = *(struct odb_ledger *)record;
	} else if (kind == ODB_KIND_STATE) {
		commit->state = *(struct odb_state *)record;
	} else if (kind == ODB_KIND_INTERVALS) {
		free(commit->interval);
		commit->interval = OP_MOVE(record);
	} else if (kind == ODB_KIND_SEGMENTS) {
		return op_vec_push(&commit->segments,
				   *(struct odb_segment *)record);
	} else {
		return op_vec_push(&commit->files, OP_MOVE(record));
	}
	return true;
}

bool odb_commit_add_file(struct odb_commit *commit, const struct odb_file *file)
{
	void *copy = odb_record_copy(ODB_KIND_FILES, file);

	return copy && take_record(commit, ODB_KIND_FILES, copy);
}

static void drop_files(struct odb_commit *commit)
{
	op_vec_for_each(file, &commit->files)
		free(*file);
	op_vec_release(&commit->files);
	op_vec_release(&commit->segments);
}

/* What is sound of the old commit stays, except for its list of files. */
static struct op_error *recover(const struct odb_folder *folder,
				struct odb_commit *commit)
{
	OP_AUTO(op_strings_release) struct op_strings names = { 0 };

	drop_files(commit);
	OP_TRY(odb_folder_list(folder, &names));
	odb_names_keep_latest(&names);
	op_vec_for_each(name, &names) {
		struct odb_file found = { .name = *name,
					  .length = ODB_WHOLE_FILE,
					  .role = odb_name_role(*name),
					  .sealed = 1 };

		if (!odb_commit_add_file(commit, &found))
			return op_error_nomem();
	}
	commit->health = commit->hash || names.count ? ODB_COMMIT_RECOVERED :
						       ODB_COMMIT_NONE;
	return NULL;
}

/* A file that is named twice would be counted twice. */
static bool find_repeats(const struct odb_commit *commit, bool *damaged)
{
	struct op_map seen = { 0 };
	bool ok = true;

	op_vec_for_each(file, &commit->files)
		ok = ok && op_map_put(&seen, (*file)->name,
				      strlen((*file)->name), *file);
	*damaged |= seen.count != commit->files.count;
	op_map_release(&seen, NULL);
	return ok;
}

static bool segments_ascend(const struct odb_commit *commit)
{
	uint64_t last = 0;

	op_vec_for_each(segment, &commit->segments) {
		if (segment->last <= last ||
		    segment->last >= commit->state.next_serial)
			return false;
		last = segment->last;
	}
	return true;
}

/* The hash is 0 if, and only if, there is no file. */
static int map_commit(const struct odb_folder *folder, struct odb_cursor *bytes,
		      uint64_t *hash)
{
	int result =
		odb_folder_map(folder, ODB_COMMIT_FILE, ODB_WHOLE_FILE, bytes);

	*hash = result ? 0 : XXH3_64bits(bytes->at, odb_cursor_left(bytes)) | 1;
	return result == -ENOENT ? 0 : result;
}

struct op_error *odb_commit_read(const struct odb_folder *folder,
				 struct odb_commit *commit)
{
	OP_AUTO(odb_unmap) struct odb_cursor bytes = { 0 };
	const struct odb_record_sink sink = {
		.kinds = 1 << ODB_KIND_LEDGER | 1 << ODB_KIND_INTERVALS |
			 1 << ODB_KIND_FILES | 1 << ODB_KIND_STATE |
			 1 << ODB_KIND_SEGMENTS,
		.take = take_record,
		.context = commit,
	};
	bool damaged = false;

	OP_TRY(odb_folder_error(folder,
				map_commit(folder, &bytes, &commit->hash),
				"read", ODB_COMMIT_FILE));
	OP_TRY(op_error_wrap(odb_header_check(bytes), "cannot read %s/%s%s",
			     folder->dir->path, folder->prefix,
			     ODB_COMMIT_FILE));
	if (!odb_records_read(bytes, &sink, &damaged) ||
	    !find_repeats(commit, &damaged))
		return op_error_nomem();
	/* The state comes last, so a cut between two blocks shows too. */
	if (damaged || !commit->state.next_serial || !segments_ascend(commit))
		return recover(folder, commit);
	return NULL;
}

bool odb_commit_outdated(const struct odb_folder *folder,
			 const struct odb_commit *commit)
{
	OP_AUTO(odb_unmap) struct odb_cursor bytes = { 0 };
	uint64_t hash;

	return map_commit(folder, &bytes, &hash) || hash != commit->hash;
}

static void encode(struct odb_bytes *out, const struct odb_commit *commit)
{
	OP_AUTO(odb_bytes_release) struct odb_bytes files = { 0 };
	OP_AUTO(odb_bytes_release) struct odb_bytes segments = { 0 };

	odb_header_add(out, ODB_ROLE_COMMIT);
	odb_record_add_block(out, ODB_KIND_LEDGER, &commit->ledger);
	if (commit->interval)
		odb_record_add_block(out, ODB_KIND_INTERVALS, commit->interval);
	op_vec_for_each(file, &commit->files)
		odb_record_add(&files, ODB_KIND_FILES, *file);
	odb_records_add_blocks(out, ODB_KIND_FILES, &files);
	op_vec_for_each(segment, &commit->segments)
		odb_record_add(&segments, ODB_KIND_SEGMENTS, segment);
	odb_records_add_blocks(out, ODB_KIND_SEGMENTS, &segments);
	odb_record_add_block(out, ODB_KIND_STATE, &commit->state);
}

static int write_new(const struct odb_folder *folder,
		     const struct odb_bytes *bytes, bool durable)
{
	OP_AUTO(close)
	int fd = odb_folder_open(folder, ODB_NEW_COMMIT_FILE,
				 O_WRONLY | O_CREAT | O_TRUNC, 0666);
	int result = fd < 0 ? fd : op_write_all(fd, bytes->at, bytes->count);

	if (result)
		return result;
	if (durable && fdatasync(fd) < 0)
		return -errno;
	return close(op_move_fd(&fd)) < 0 ? -errno : 0;
}

struct op_error *odb_commit_write(const struct odb_folder *folder,
				  const struct odb_commit *commit, bool durable)
{
	OP_AUTO(odb_bytes_release) struct odb_bytes bytes = { 0 };

	encode(&bytes, commit);
	if (bytes.failed)
		return op_error_nomem();

	int result = write_new(folder, &bytes, durable);
	if (!result)
		result = odb_folder_rename(folder, ODB_NEW_COMMIT_FILE,
					   ODB_COMMIT_FILE);
	if (result)
		odb_folder_remove(folder, ODB_NEW_COMMIT_FILE);
	else if (durable) /* readers have it now, so it stands in any case */
		odb_folder_sync(folder, ".");
	return odb_folder_error(folder, result, "write", ODB_COMMIT_FILE);
}

void odb_commit_release(struct odb_commit *commit)
{
	drop_files(commit);
	free(commit->interval);
	*commit = (struct odb_commit){ 0 };
}
