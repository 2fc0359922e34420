/* SPDX-License-Identifier: GPL-2.0-or-later */
#include <errno.h>
#include <sys/stat.h>

#include "libdb/classic/classic.h"
#include "libdb/commit.h"
#include "libop/layout.h"
#include "libop/session.h"
#include "libutil/file.h"
#include "libutil/text.h"
#include "pp/import/convert.h"
#include "pp/select/archived.h"

/* Add the classic sessions in @top@below to @paths. False without memory. */
static bool list_sessions(const char *top, const char *below,
			  struct op_strings *paths)
{
	OP_AUTO(free) char *samples = op_format("%s%s", top, below);
	OP_AUTO(closedir) DIR *dir = samples ? opendir(samples) : NULL;

	for (struct dirent *entry; dir && (entry = readdir(dir));) {
		OP_AUTO(free)
		char *path = op_format("%s/%s", samples, entry->d_name);

		if (!path ||
		    (entry->d_name[0] != '.' && odb_classic_exists(path) &&
		     !op_strings_add(paths, path)))
			return false;
	}
	return samples;
}

/* The sessions of an archive whose one session directory may be anywhere. */
static struct op_error *search_archive(const char *top,
				       struct op_strings *paths)
{
	OP_AUTO(op_strings_release) struct op_strings dirs = { 0 };

	if (!pp_archived_session_dirs(top, &dirs))
		return op_error_nomem();
	op_vec_for_each(dir, &dirs) {
		OP_AUTO(free)
		char *below = op_format("%s/" OP_SAMPLES_DIR, *dir);
		size_t before = paths->count;

		if (!below || !list_sessions(top, below, paths))
			return op_error_nomem();
		if (before && paths->count > before)
			return op_error_new(
				0, "import each by itself",
				"%s has several session directories, such as %s%s",
				top, top, *dir);
	}
	return NULL;
}

static struct op_error *find_sessions(const char *input,
				      struct op_strings *paths)
{
	static const char *const places[] = { "", "/" OP_SAMPLES_DIR,
					      OP_SYSTEM_SESSION_DIR
					      "/" OP_SAMPLES_DIR };
	OP_AUTO(free) char *top = realpath(input, NULL);

	if (!top)
		return op_error_new(errno, NULL, "cannot open %s", input);
	if (odb_classic_exists(top) && !op_strings_add(paths, top))
		return op_error_nomem();
	for (size_t i = 0; !paths->count && i < OP_COUNT(places); i++)
		if (!list_sessions(top, places[i], paths))
			return op_error_nomem();
	if (!paths->count)
		OP_TRY(search_archive(top, paths));
	if (paths->count)
		return NULL;
	return op_error_new(0, "give the directory that holds its samples/",
			    "%s has no session of the classic tools", input);
}

static struct op_error *check_session(const struct pp_import *import,
				      const char *path)
{
	OP_AUTO(free) char *commit = op_format("%s/" ODB_COMMIT_FILE, path);
	OP_AUTO(free)
	char *target = op_format("%s/" OP_SAMPLES_DIR "/%s", import->output,
				 op_base_name(path));
	struct stat status;

	if (!commit || !target)
		return op_error_nomem();
	if (lstat(target, &status) == 0)
		return op_error_new(0, "give --output another directory",
				    "%s exists already", target);
	if (access(commit, F_OK) == 0)
		op_warn(import->warnings,
			op_error_new(0, "only its classic files are imported",
				     "%s also has samples in the new format",
				     path));
	return NULL;
}

static struct op_error *convert_all(const struct pp_import *import,
				    const struct op_strings *paths)
{
	op_vec_for_each(path, paths)
		OP_TRY(check_session(import, *path));
	op_vec_for_each(path, paths)
		OP_TRY(pp_import_convert(import, *path, op_base_name(*path)));
	return NULL;
}

struct op_error *pp_import_sessions(const struct pp_import *import)
{
	OP_AUTO(op_strings_release) struct op_strings paths = { 0 };
	int lock = -1;

	OP_TRY(find_sessions(import->input, &paths));
	if (op_same_file(import->input, import->output))
		return op_error_new(0, "give --output another directory",
				    "%s is the input", import->output);
	OP_TRY(op_error_advise(
		op_session_dir_create(import->output),
		"give --output a directory that you can write to"));
	OP_TRY(op_session_lock(import->output, &lock));

	struct op_error *err = convert_all(import, &paths);
	op_session_unlock(import->output, lock);
	return err;
}
