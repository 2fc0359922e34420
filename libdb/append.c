/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "libdb/append.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>

#include "libdb/counts.h"
#include "libdb/segments.h"
#include "libutil/file.h"

/* So many files stay open until they are synced; the rest are opened twice. */
#define HELD_MAX 64

/*
 * Open @file at its committed end, with any tail cut off. A file that has gone
 * or shrunk is sealed: to add to it would hide the loss.
 */
static int open_at_end(const struct odb_folder *folder, struct odb_file *file)
{
	OP_AUTO(close)
	int fd = odb_folder_open(folder, file->name, O_WRONLY, 0);
	if (fd < 0) {
		/* The second name of a linked file may be a backup's. */
		file->sealed |= fd == -ENOENT || fd == -EMLINK ||
				fd == -ELOOP || fd == -EISDIR ||
				fd == -ENOTDIR || fd == -EINVAL;
		return fd;
	}

	off_t size = lseek(fd, 0, SEEK_END);
	if (size < 0)
		return -errno;
	if ((uint64_t)size < file->length) {
		file->sealed = 1;
		return -ENODATA;
	}
	if ((uint64_t)size > file->length &&
	    (ftruncate(fd, (off_t)file->length) < 0 ||
	     lseek(fd, 0, SEEK_END) < 0))
		return -errno;
	return op_move_fd(&fd);
}

static int trim(const struct odb_folder *folder, struct odb_file *file)
{
	OP_AUTO(close) int fd = open_at_end(folder, file);

	return fd >= 0 || file->sealed ? 0 : fd;
}

static int measure(const struct odb_folder *folder, struct odb_file *file)
{
	OP_AUTO(odb_unmap) struct odb_cursor bytes = { 0 };
	int result = odb_folder_map(folder, file->name, ODB_WHOLE_FILE, &bytes);

	file->length = odb_cursor_left(&bytes);

	struct odb_blocks blocks = odb_blocks_of(bytes);
	for (struct odb_block block; odb_blocks_next(&blocks, &block);) {
		struct odb_counts_head head =
			odb_counts_head_take(&block.payload);

		if (odb_block_holds_counts(block) && !block.payload.bad)
			odb_file_widen(file, head.start_ms, head.end_ms);
	}
	return result;
}

static bool is_orphan(const struct odb_folder *folder,
		      const struct odb_commit *commit, const char *name)
{
	OP_AUTO(odb_unmap) struct odb_cursor start = { 0 };

	op_vec_for_each(file, &commit->files)
		if (strcmp((*file)->name, name) == 0)
			return false;
	return odb_folder_map(folder, name, ODB_HEADER_SIZE, &start) == 0 &&
	       odb_header_begun(start);
}

static struct op_error *remove_orphans(const struct odb_folder *folder,
				       struct odb_commit *commit)
{
	OP_AUTO(op_strings_release) struct op_strings names = { 0 };
	uint64_t *next = &commit->state.next_serial;

	OP_TRY(odb_folder_list(folder, &names));
	op_vec_for_each(name, &names) {
		*next = OP_MAX(*next, odb_name_serial(*name) + 1);
		if (is_orphan(folder, commit, *name))
			odb_folder_discard(folder, *name);
	}
	odb_folder_remove(folder, ODB_NEW_COMMIT_FILE);
	odb_folder_prune(folder);
	return NULL;
}

struct op_error *odb_files_resume(const struct odb_folder *folder,
				  struct odb_commit *commit)
{
	op_vec_for_each(each, &commit->files) {
		struct odb_file *file = *each;
		int result = 0;

		if (commit->health == ODB_COMMIT_RECOVERED)
			result = measure(folder, file);
		else if (file->length < ODB_HEADER_SIZE)
			file->sealed = 1;
		else if (!file->sealed && odb_file_is_live(commit, file))
			result = trim(folder, file);
		OP_TRY(odb_folder_error(folder, result, "go on with",
					file->name));
	}
	return remove_orphans(folder, commit);
}

static int create(const struct odb_folder *folder, const struct odb_file *file)
{
	const mode_t mode = odb_role_mode(file->role);
	int fd = -ENOENT;

	/* A step that ends on another thread removes directories once empty. */
	for (int attempt = 0; attempt < 2 && fd == -ENOENT; attempt++)
		fd = odb_folder_on_directory(folder, file->name, odb_folder_mkdir) ?:
			     odb_folder_open(folder, file->name,
					     O_WRONLY | O_CREAT | O_EXCL, mode);
	return fd;
}

static int append(const struct odb_folder *folder, struct odb_output *output,
		  bool durable)
{
	const struct odb_bytes *bytes = &output->waiting;
	if (bytes->failed)
		return -ENOMEM;

	OP_AUTO(close)
	int fd = output->committed.length ?
			 open_at_end(folder, &output->committed) :
			 create(folder, output->file);
	if (fd < 0)
		return fd;
	output->changed = true;

	int result = op_write_all(fd, bytes->at, bytes->count);
	if (result)
		return result;
	output->file->length += bytes->count;
	/* Only a head start: fdatasync() reports any failure. */
	if (durable)
		sync_file_range(fd, 0, 0, SYNC_FILE_RANGE_WRITE);
	if (!durable || output->turn > HELD_MAX)
		return close(op_move_fd(&fd)) < 0 ? -errno : 0;
	output->fd = op_move_fd(&fd);
	return 0;
}

static int sync_output(const struct odb_folder *folder,
		       struct odb_output *output)
{
	const char *name = output->file->name;
	OP_AUTO(close) int fd = op_move_fd(&output->fd);

	if (fd < 0)
		fd = odb_folder_open(folder, name, O_WRONLY, 0);
	if (fd < 0)
		return fd;
	if (fdatasync(fd) < 0)
		return -errno;
	return output->committed.length ?
		       0 :
		       odb_folder_on_directory(folder, name, odb_folder_sync);
}

/* No commit may reach the disk before the names of its new files do. */
static struct op_error *sync_all(const struct odb_folder *folder,
				 struct odb_placement *placement)
{
	bool created = false;

	op_vec_for_each(output, &placement->touched) {
		OP_TRY(odb_folder_error(folder, sync_output(folder, *output),
					"write", (*output)->file->name));
		created |= !(*output)->committed.length;
	}
	return odb_folder_error(folder,
				created ? odb_folder_sync(folder, ".") : 0,
				"write", "");
}

struct op_error *odb_files_append(const struct odb_folder *folder,
				  struct odb_placement *placement, bool durable)
{
	op_vec_for_each(output, &placement->touched)
		OP_TRY(odb_folder_error(folder,
					append(folder, *output, durable),
					"write", (*output)->file->name));
	return durable ? sync_all(folder, placement) : NULL;
}

/*
 * Files that were not reached are looked at too, so that however many have
 * gone, only one commit fails. A tail that stays is cut by the next append.
 */
void odb_files_roll_back(const struct odb_folder *folder,
			 struct odb_placement *placement)
{
	op_vec_for_each(touched, &placement->touched) {
		struct odb_output *output = *touched;

		op_close(&output->fd);
		if (output->committed.length)
			trim(folder, &output->committed);
		else if (output->changed)
			odb_folder_discard(folder, output->file->name);
		else
			odb_folder_on_directory(folder, output->file->name,
						odb_folder_remove);
	}
}
