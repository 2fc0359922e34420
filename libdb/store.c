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

/* False if the list is not whole. */
static bool list(struct op_dir *dir, const char *name, struct op_strings *names)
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

static bool keep_named(const struct odb_session *session, struct op_map *keep)
{
	op_vec_for_each(image, &odb_session_tables(session)->images) {
		const char *copy = (*image)->copy, *names = (*image)->symbols;

		if (copy && !op_map_put(keep, copy, strlen(copy), keep))
			return false;
		if (names && !op_map_put(keep, names, strlen(names), keep))
			return false;
	}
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
	return err ? err->code == ENOENT : keep_named(session, keep) && whole;
}

static bool keep_for_sessions(struct op_dir *dir, struct op_map *keep)
{
	OP_AUTO(op_strings_release) struct op_strings sessions = { 0 };
	bool whole = list(dir, OP_SAMPLES_DIR, &sessions);

	op_vec_for_each(name, &sessions)
		whole = whole && keep_for_session(dir, *name, keep);
	return whole;
}

/* Returns the bytes that stay. */
static uint64_t sweep_copy(struct op_dir *dir, const char *name, bool stays)
{
	OP_AUTO(free) char *path = op_format(OP_IMAGES_DIR "/%s", name);
	if (!path || (!stays && dir->remove(dir, path) == 0))
		return 0;

	OP_AUTO(close) int fd = dir->open(dir, path, O_RDONLY, 0);
	struct stat st;
	return fd >= 0 && fstat(fd, &st) == 0 ? st.st_size : 0;
}

static void sweep_names(struct op_dir *dir, const char *name)
{
	OP_AUTO(free) char *path = op_format(OP_IMAGES_DIR "/%s", name);
	OP_AUTO(close) int fd = path ? dir->open(dir, path, O_RDONLY, 0) : -1;
	struct stat st;

	if (fd >= 0 && fstat(fd, &st) == 0 &&
	    st.st_mtime * 1000ULL + UNCOMMITTED_MS < op_wall_ms())
		dir->remove(dir, path);
}

uint64_t odb_store_sweep(struct op_dir *dir, struct op_map *keep)
{
	OP_AUTO(op_strings_release) struct op_strings files = { 0 };
	struct op_contents contents;
	uint64_t bytes = 0;

	list(dir, OP_IMAGES_DIR, &files);
	bool sure = files.count && keep_for_sessions(dir, keep);
	op_vec_for_each(name, &files) {
		bool stays = !sure || op_map_get(keep, *name, strlen(*name));

		if (op_copy_name_parse(*name, &contents))
			bytes += sweep_copy(dir, *name, stays);
		else if (!stays && op_has_suffix(*name, ODB_GENERATED_SUFFIX))
			sweep_names(dir, *name);
	}
	return bytes;
}
