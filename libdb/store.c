/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "libdb/store.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#include "libdb/folder.h"
#include "libdb/generated.h"
#include "libdb/session.h"
#include "libop/copy_name.h"
#include "libop/layout.h"
#include "libutil/clock.h"
#include "libutil/file.h"
#include "libutil/text.h"

/* Names of generated code come before the commit that refers to them. */
#define UNCOMMITTED_MS 60000

/* Values in the map of what is kept. Any other is the caller's. */
static char for_saved, for_history;

bool odb_store_list(struct op_dir *dir, const char *name,
		    struct op_strings *names)
{
	int fd = dir->open(dir, name, O_RDONLY | O_DIRECTORY, 0);
	OP_AUTO(closedir) DIR *stream = fd < 0 ? NULL : fdopendir(fd);
	if (!stream) {
		op_close(&fd);
		return false;
	}

	for (const struct dirent *entry; errno = 0, entry = readdir(stream);)
		if (entry->d_name[0] != '.' &&
		    !op_strings_add(names, entry->d_name))
			return false;
	return !errno;
}

static void note_damage(void *whole, const struct op_error *warning)
{
	(void)warning;
	*(bool *)whole = false;
}

static bool keep_file(struct op_map *keep, const char *name, char *why)
{
	if (!name ||
	    (why == &for_history && op_map_get(keep, name, strlen(name))))
		return true;
	return op_map_put(keep, name, strlen(name), why);
}

static bool keep_named(const struct odb_session *session, const char *name,
		       struct op_map *keep)
{
	char *why = strcmp(name, OP_CURRENT_SESSION) ? &for_saved :
						       &for_history;

	op_vec_for_each(image, &odb_session_tables(session)->images)
		if (!keep_file(keep, (*image)->copy, why) ||
		    !keep_file(keep, (*image)->symbols, why))
			return false;
	return true;
}

/* False if the session may name more. */
static bool keep_for_session(struct op_dir *dir, const char *name,
			     struct op_map *keep)
{
	OP_AUTO(free) char *path = op_format(OP_SAMPLES_DIR "/%s", name);
	OP_AUTO(free) char *prefix = op_format(OP_SAMPLES_DIR "/%s/", name);
	if (!path || !prefix)
		return false;

	/* A file is a log. A link may lead to a session, but is not followed.
	 */
	OP_AUTO(close) int fd = dir->open(dir, path, O_RDONLY, 0);
	if (fd != -EINVAL)
		return fd >= 0;

	bool whole = true;
	const struct op_warnings damage = { note_damage, &whole };
	const struct odb_folder folder = { dir, prefix };
	OP_AUTO(odb_session_close) struct odb_session *session = NULL;
	OP_AUTO(op_error_free)
	struct op_error *err =
		odb_session_open_folder(&folder, &damage, &session);
	return err ? err->code == ENOENT :
		     keep_named(session, name, keep) && whole;
}

static bool keep_for_sessions(struct op_dir *dir, struct op_map *keep)
{
	OP_AUTO(op_strings_release) struct op_strings sessions = { 0 };
	bool whole = odb_store_list(dir, OP_SAMPLES_DIR, &sessions);

	op_vec_for_each(name, &sessions)
		whole = whole && keep_for_session(dir, *name, keep);
	return whole;
}

static bool is_disposable(const char *name, const struct stat *st)
{
	struct op_contents contents;

	return op_copy_name_parse(name, &contents) ||
	       (op_has_suffix(name, ODB_GENERATED_SUFFIX) &&
		st->st_mtime * 1000ULL + UNCOMMITTED_MS < op_wall_ms());
}

/* @why it is kept, or NULL. */
static void sweep_file(struct op_dir *dir, const char *name, const char *why,
		       struct odb_store_use *use)
{
	OP_AUTO(free) char *path = op_format(OP_IMAGES_DIR "/%s", name);
	if (!path)
		return;

	OP_AUTO(close) int fd = dir->open(dir, path, O_RDONLY, 0);
	struct stat st = { 0 };
	if (fd >= 0)
		fstat(fd, &st);

	bool disposable = is_disposable(name, &st);
	if (!why && disposable && dir->remove(dir, path) == 0)
		return;

	struct op_contents contents;
	uint64_t bytes = (uint64_t)st.st_blocks * S_BLKSIZE;
	if (op_copy_name_parse(name, &contents))
		use->copies += st.st_size;
	if (why == &for_saved)
		use->saved += bytes;
	else if (why == &for_history && disposable)
		use->history += bytes;
	else
		use->rest += bytes;
}

struct odb_store_use odb_store_sweep(struct op_dir *dir, struct op_map *keep)
{
	OP_AUTO(op_strings_release) struct op_strings files = { 0 };
	struct odb_store_use use = { 0 };

	odb_store_list(dir, OP_IMAGES_DIR, &files);
	bool sure = files.count && keep_for_sessions(dir, keep);
	op_vec_for_each(name, &files) {
		const char *why = op_map_get(keep, *name, strlen(*name));

		/* Expiry would free nothing, so none of it counts as history.
		 */
		if (!sure && (!why || why == &for_history))
			why = &for_saved;
		sweep_file(dir, *name, why, &use);
	}
	return use;
}
