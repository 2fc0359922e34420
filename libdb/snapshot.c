/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "libdb/snapshot.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "libutil/text.h"

/* Each further attempt takes a commit or a reset that fell inside the last. */
#define ATTEMPTS_MAX 100
/* Less is not worth a system call. */
#define EVICT_BYTES_MIN 16384

static struct op_error *map_file(const struct odb_folder *folder,
				 struct odb_snapshot *snapshot,
				 const struct odb_file *file)
{
	struct odb_mapped mapped = { .file = file };

	if (file->role < ODB_ROLE_TABLES || file->role > ODB_ROLE_STACKS)
		return NULL;
	if (!op_vec_reserve(&snapshot->files, snapshot->files.count + 1))
		return op_error_nomem();

	int result =
		odb_folder_map(folder, file->name, file->length, &mapped.bytes);
	if (result == -EACCES && file->role == ODB_ROLE_ARGUMENTS)
		return NULL;
	/* These are no fault of the file. */
	if (result == -ENOMEM || result == -EMFILE || result == -ENFILE)
		return odb_folder_error(folder, result, "read", file->name);
	mapped.failure = result;
	snapshot->files.at[snapshot->files.count++] = mapped;
	return op_error_wrap(odb_header_check(mapped.bytes), "cannot read %s%s",
			     snapshot->path, file->name);
}

struct op_error *odb_snapshot_take(const struct odb_folder *folder,
				   struct odb_snapshot *snapshot)
{
	OP_TRY(odb_commit_read(folder, &snapshot->commit));
	return odb_snapshot_map(folder, snapshot);
}

struct op_error *odb_snapshot_map(const struct odb_folder *folder,
				  struct odb_snapshot *snapshot)
{
	snapshot->path = op_format("%s/%s", folder->dir->path, folder->prefix);
	if (!snapshot->path)
		return op_error_nomem();
	op_vec_for_each(file, &snapshot->commit.files)
		OP_TRY(map_file(folder, snapshot, *file));
	return NULL;
}

bool odb_mapped_whole(const struct odb_mapped *mapped)
{
	return !mapped->failure &&
	       (mapped->file->length == ODB_WHOLE_FILE ||
		mapped->file->length == odb_cursor_left(&mapped->bytes));
}

static bool is_whole(const struct odb_snapshot *snapshot)
{
	op_vec_for_each(mapped, &snapshot->files)
		if (!odb_mapped_whole(mapped))
			return false;
	return snapshot->commit.health == ODB_COMMIT_SOUND;
}

/* Whether the directory is no longer at the path by which it was opened. */
static bool has_moved(const struct odb_folder *folder)
{
	OP_AUTO(close)
	int fd = odb_folder_open(folder, ".", O_PATH | O_DIRECTORY, 0);
	struct stat held, named;

	if (fd < 0 || fstat(fd, &held) < 0)
		return fd == -ENOENT;
	return stat(folder->dir->path, &named) < 0 ||
	       held.st_dev != named.st_dev || held.st_ino != named.st_ino;
}

/* *@overtaken: what is wrong with @snapshot may be a writer's doing. */
static struct op_error *attempt(const char *path, struct odb_snapshot *snapshot,
				bool *overtaken)
{
	OP_AUTO(op_dir_close) struct op_dir *dir = NULL;

	*overtaken = false;
	OP_TRY(op_dir_open(path, &dir));

	const struct odb_folder folder = { dir, "" };
	struct op_error *err = odb_snapshot_take(&folder, snapshot);
	if (err)
		*overtaken = has_moved(&folder);
	else if (!is_whole(snapshot))
		*overtaken = odb_commit_outdated(&folder, &snapshot->commit) ||
			     has_moved(&folder);
	return err;
}

struct op_error *odb_snapshot_open(const char *path,
				   struct odb_snapshot *snapshot)
{
	for (int attempts = 1;; attempts++) {
		bool overtaken;
		struct op_error *err = attempt(path, snapshot, &overtaken);

		if (!overtaken || attempts == ATTEMPTS_MAX) {
			if (!err && snapshot->commit.health == ODB_COMMIT_NONE)
				return op_error_new(ENOENT, NULL,
						    "no session in %s", path);
			return err;
		}
		op_error_free(err);
		odb_snapshot_release(snapshot);
	}
}

void odb_snapshot_warn(const struct odb_snapshot *snapshot,
		       struct odb_mapped *mapped,
		       const struct op_warnings *warnings)
{
	const char *name = mapped->file->name;

	if (mapped->warned)
		return;
	mapped->warned = true;
	if (mapped->failure)
		op_warn(warnings,
			op_error_new(-mapped->failure,
				     "what it held is left out",
				     "cannot read %s%s", snapshot->path, name));
	else
		op_warn(warnings,
			op_error_new(0, "only its sound parts are used",
				     "%s%s is %s", snapshot->path, name,
				     odb_mapped_whole(mapped) ? "damaged" :
								"cut short"));
}

void odb_snapshot_evict(const struct odb_snapshot *snapshot,
			struct odb_cursor part)
{
	size_t size = odb_cursor_left(&part);

	/* Borrowed bytes may be of the heap, where this would erase them. */
	if (snapshot->borrowed || size < EVICT_BYTES_MIN)
		return;

	size_t into_page = (uintptr_t)part.at % sysconf(_SC_PAGESIZE);
	madvise((void *)(part.at - into_page), into_page + size, MADV_DONTNEED);
}

void odb_snapshot_release(struct odb_snapshot *snapshot)
{
	op_vec_for_each(mapped, &snapshot->files)
		if (!snapshot->borrowed)
			odb_unmap(&mapped->bytes);
	op_vec_release(&snapshot->files);
	odb_commit_release(&snapshot->commit);
	free(OP_MOVE(snapshot->path));
}
