/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/symbols/locate.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#include "libop/copy_name.h"
#include "libop/file_version.h"
#include "libop/kernel_unpack.h"
#include "libutil/file.h"
#include "libutil/text.h"
#include "pp/symbols/kernel_places.h"

#define REMEDY \
	"name a directory that holds the profiled build with --image-path"

struct hunt {
	const struct pp_image *image;
	const struct odb_image *record;
	const struct pp_search *search;
	bool unchecked; /* any file of the right name will do */
	int fd;
	char *path;
	/* Why the first file that exists was passed over. */
	struct op_error *refusal;
};

static struct op_error *check_time(const struct odb_image *record, int fd,
				   const char *path)
{
	struct stat status;

	if (fstat(fd, &status) < 0)
		return op_error_new(errno, NULL, "cannot read %s", path);
	if ((uint64_t)status.st_mtime == record->mtime_s)
		return NULL;
	return op_error_new(
		0, "if it is the same build, give --trust-images; else " REMEDY,
		"the last modified time of %s is not that of the file that was profiled",
		path);
}

/* Whether the recorder found @wanted in this very file, unchanged since. */
static bool was_read(const struct pp_image *image, int fd,
		     const struct op_contents *wanted)
{
	struct op_file_version version;
	struct op_contents noted;

	return op_file_version_of(fd, &image->record->identity, &version) &&
	       op_file_version_look_up(image->store, &version, &noted) &&
	       memcmp(wanted, &noted, sizeof(noted)) == 0;
}

/* Tools that rename symbols keep the identity, but the copy's name tells. */
static bool has_contents(const struct pp_image *image, int fd)
{
	struct op_contents wanted, found;

	return !op_copy_name_parse(image->record->copy, &wanted) ||
	       was_read(image, fd, &wanted) ||
	       (op_contents_of_file(fd, &found) == 0 &&
		memcmp(&wanted, &found, sizeof(found)) == 0);
}

static struct op_error *check(const struct hunt *hunt, int fd, const char *path)
{
	if (fd < 0)
		return op_error_new(-fd,
				    "run as a user who can read it, or " REMEDY,
				    "cannot read %s", path);
	if (hunt->unchecked)
		return NULL;
	if (hunt->record->classic)
		return check_time(hunt->record, fd, path);

	struct op_identity identity;
	OP_TRY(op_error_wrap(op_identity_of_file(fd, &identity),
			     "cannot identify %s", path));
	if (op_identity_equal(&identity, &hunt->record->identity) &&
	    has_contents(hunt->image, fd))
		return NULL;
	return op_error_new(0, "record again, or " REMEDY,
			    "%s has changed since it was profiled", path);
}

static void refuse(struct hunt *hunt, struct op_error *err)
{
	if (hunt->refusal)
		op_error_free(err);
	else
		hunt->refusal = err;
}

static bool try_file(struct hunt *hunt, const char *path)
{
	OP_AUTO(close) int fd = op_open_regular(AT_FDCWD, path);
	if (fd == -ENOENT || fd == -ENOTDIR)
		return false;

	struct op_error *err = check(hunt, fd, path);
	if (!err && (hunt->record->kind == ODB_IMAGE_KERNEL ||
		     hunt->record->kind == ODB_IMAGE_MODULE))
		err = op_kernel_unpack(&fd, path);
	if (err) {
		refuse(hunt, err);
		return false;
	}
	hunt->path = strdup(path);
	if (hunt->path)
		hunt->fd = op_move_fd(&fd);
	return hunt->path;
}

char *pp_kept_path(const char *store, const char *name)
{
	if (!name || op_skip_prefix(name, "../") || strstr(name, "/../"))
		return NULL;
	return op_format("%s/%s", store, name);
}

static bool try_copy(struct hunt *hunt)
{
	const struct odb_image *record = hunt->record;
	OP_AUTO(free)
	char *path = pp_kept_path(hunt->image->store, record->copy);
	if (!path)
		return false;
	if (!op_copy_is_private(record->copy) || access(path, R_OK) == 0 ||
	    errno != EACCES)
		return try_file(hunt, path);

	op_error_free(hunt->refusal);
	hunt->refusal = op_error_new(
		0, "run as the user who recorded it, or " REMEDY,
		"the session's copy of %s is for its owner alone, since the recorder did not find the file open to every user",
		record->path);
	return false;
}

char *pp_path_below(const char *prefix, const char *path)
{
	OP_AUTO(free) char *real = prefix ? realpath(prefix, NULL) : NULL;

	return real ? op_format("%s%s", real[1] ? real : "", path) : NULL;
}

static bool try_below(struct hunt *hunt, const char *prefix)
{
	OP_AUTO(free) char *path = pp_path_below(prefix, hunt->record->path);

	return path && try_file(hunt, path);
}

/* A classic module is known by its name in the kernel, not by its file's. */
static bool is_bare_module(const struct odb_image *record)
{
	return record->classic && record->kind == ODB_IMAGE_MODULE &&
	       !op_has_suffix(record->path, ".ko");
}

static bool try_in_place(struct hunt *hunt)
{
	const char *archive = hunt->image->archive, *root = hunt->search->root;

	if (hunt->record->path[0] != '/' || is_bare_module(hunt->record))
		return false;
	if (try_below(hunt, archive) || try_below(hunt, root))
		return true;
	/* This machine's file must prove that it is the other machine's. */
	if ((archive || root) && hunt->unchecked &&
	    hunt->record->kind != ODB_IMAGE_ANONYMOUS)
		return false;
	return try_file(hunt, hunt->record->path);
}

static bool is_file_of(const struct odb_image *record, const char *file)
{
	const char *name = op_base_name(record->path);

	return is_bare_module(record) ? pp_is_module_file(file, name) :
					strcmp(file, name) == 0;
}

static void list_namesakes(const struct hunt *hunt, const char *root,
			   struct op_strings *list)
{
	OP_AUTO(fts_close) FTS *tree = op_tree_open(root);

	for (FTSENT *entry; tree && (entry = fts_read(tree));) {
		if (entry->fts_info == FTS_D || entry->fts_info == FTS_DP ||
		    !is_file_of(hunt->record, entry->fts_name))
			continue;

		OP_AUTO(free) char *real = realpath(entry->fts_path, NULL);
		if (real && !op_strings_contain(list, real) &&
		    !op_strings_add(list, real))
			return;
	}
}

static bool try_trees(struct hunt *hunt)
{
	OP_AUTO(op_strings_release) struct op_strings files = { 0 };

	if (hunt->record->kind != ODB_IMAGE_MODULE) {
		op_vec_for_each(root, &hunt->search->image_paths)
			list_namesakes(hunt, *root, &files);
	} else if (!pp_kernel_places_builds(hunt->image, &files)) {
		return false;
	}
	if (!files.count && hunt->image->archive &&
	    is_bare_module(hunt->record))
		list_namesakes(hunt, hunt->image->archive, &files);
	if (hunt->unchecked && files.count > 1) {
		op_error_free(hunt->refusal);
		hunt->refusal = op_error_new(
			0, "give an --image-path that holds only one of them",
			"%s may be %s or %s", hunt->record->path, files.at[0],
			files.at[1]);
		return false;
	}
	op_vec_for_each(file, &files)
		if (try_file(hunt, *file))
			return true;
	return false;
}

static bool try_all(struct hunt *hunt, bool unchecked)
{
	hunt->unchecked = unchecked;
	/* Where nothing is checked, the session's copy is the surest. */
	return (unchecked && try_copy(hunt)) || try_in_place(hunt) ||
	       try_copy(hunt) || try_trees(hunt);
}

static bool find(struct hunt *hunt)
{
	const struct odb_image *record = hunt->record;

	if (record->classic && !record->mtime_s)
		return try_all(hunt, true);
	return try_all(hunt, false) ||
	       (record->classic && hunt->search->trust_images &&
		try_all(hunt, true));
}

struct op_error *pp_locate(const struct pp_image *image,
			   const struct pp_search *search, int *fd, char **path)
{
	struct hunt hunt = { image, image->record, search, .fd = -1 };

	if (!find(&hunt))
		return hunt.refusal ?:
			       op_error_new(0, REMEDY, "%s could not be found",
					    image->record->path);
	op_error_free(hunt.refusal);
	*fd = hunt.fd;
	*path = hunt.path;
	return NULL;
}
