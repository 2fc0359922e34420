/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "libdb/merge/draft.h"

#include <errno.h>
#include <fcntl.h>

#include "libutil/file.h"
#include "libutil/text.h"

bool odb_drafts_init(struct odb_drafts *draft, struct odb_folder folder,
		     struct odb_range range, bool durable)
{
	draft->folder = folder;
	draft->durable = durable;
	draft->directory = odb_range_name(range, false);
	draft->final_directory = odb_range_name(range, true);
	if (!draft->directory || !draft->final_directory)
		return false;
	for (size_t i = 0; i < ODB_DRAFT_FILES; i++) {
		struct odb_file *file = &draft->files[i];

		draft->fds[i] = -1;
		file->role = ODB_ROLE_TABLES + i;

		OP_AUTO(free)
		char *name = odb_name_make(file, NULL, range.serial + i);
		file->name = name ? op_format("%s/%s", draft->final_directory,
					      name) :
				    NULL;
		if (!file->name)
			return false;
	}
	return true;
}

static const char *directory_of(const struct odb_drafts *draft)
{
	return draft->finished ? draft->final_directory : draft->directory;
}

/* Where @file is at present. NULL without memory. */
static char *name_of(const struct odb_drafts *draft,
		     const struct odb_file *file)
{
	return op_format("%s/%s", directory_of(draft),
			 op_base_name(file->name));
}

static int append(int fd, struct odb_file *file, const struct odb_bytes *bytes)
{
	file->length += bytes->count;
	return bytes->failed ? -ENOMEM :
			       op_write_all(fd, bytes->at, bytes->count);
}

static int create(struct odb_drafts *draft, struct odb_file *file, int *fd)
{
	OP_AUTO(odb_bytes_release) struct odb_bytes header = { 0 };
	OP_AUTO(free) char *name = name_of(draft, file);
	int result = name ? odb_folder_mkdir(&draft->folder, draft->directory) :
			    -ENOMEM;
	if (result)
		return result;

	draft->begun = true;
	*fd = odb_folder_open(&draft->folder, name, O_WRONLY | O_CREAT | O_EXCL,
			      odb_role_mode(file->role));
	odb_header_add(&header, file->role);
	return *fd < 0 ? *fd : append(*fd, file, &header);
}

static struct op_error *failure(const struct odb_drafts *draft, int result)
{
	return odb_folder_error(&draft->folder, result, "write",
				directory_of(draft));
}

struct op_error *odb_drafts_write(struct odb_drafts *draft, enum odb_role role,
				  struct odb_bytes *blocks)
{
	struct odb_file *file = odb_drafts_file(draft, role);
	int *fd = &draft->fds[file - draft->files];

	if (!blocks->count && !blocks->failed)
		return NULL;
	OP_TRY(failure(draft, *fd < 0 ? create(draft, file, fd) : 0));
	OP_TRY(failure(draft, append(*fd, file, blocks)));
	blocks->count = 0;
	return NULL;
}

static int sync_directory(const struct odb_drafts *draft, const char *name)
{
	return draft->durable ? odb_folder_sync(&draft->folder, name) : 0;
}

struct op_error *odb_drafts_finish(struct odb_drafts *draft)
{
	for (size_t i = 0; i < ODB_DRAFT_FILES; i++) {
		int *fd = &draft->fds[i];

		if (*fd >= 0 && ((draft->durable && fdatasync(*fd) < 0) ||
				 close(op_move_fd(fd)) < 0))
			return failure(draft, -errno);
	}
	if (draft->begun)
		OP_TRY(failure(draft,
			       sync_directory(draft, draft->directory) ?:
				       odb_folder_rename(
					       &draft->folder, draft->directory,
					       draft->final_directory)));
	draft->finished = true;
	return failure(draft, sync_directory(draft, "."));
}

void odb_drafts_discard(struct odb_drafts *draft)
{
	if (!draft->begun)
		return;
	/* Recovery would take a part of the files for all of them. */
	if (draft->finished &&
	    !odb_folder_rename(&draft->folder, draft->final_directory,
			       draft->directory))
		draft->finished = false;
	for (size_t i = 0; i < ODB_DRAFT_FILES; i++) {
		OP_AUTO(free) char *name = name_of(draft, &draft->files[i]);

		if (name)
			odb_folder_discard(&draft->folder, name);
	}
}

void odb_drafts_release(struct odb_drafts *draft)
{
	for (size_t i = 0; i < ODB_DRAFT_FILES; i++) {
		if (draft->files[i].name)
			op_close(&draft->fds[i]);
		free((char *)draft->files[i].name);
	}
	free(draft->directory);
	free(draft->final_directory);
}
