/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/symbols/locate.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <string.h>

#include "libutil/file.h"
#include "libutil/text.h"

#define REMEDY \
	"name a directory that holds the profiled build with --image-path"

OP_DEFINE_AUTO(FTS, fts_close)

struct hunt {
	const struct odb_image *record;
	int fd;
	char *path;
	/* Why the first file that exists was passed over. */
	struct op_error *refusal;
};

static struct op_error *check(const struct odb_image *record, int fd,
			      const char *path)
{
	if (fd < 0)
		return op_error_new(-fd,
				    "run as a user who can read it, or " REMEDY,
				    "cannot read %s", path);

	struct op_identity identity;
	OP_TRY(op_error_wrap(op_identity_of_file(fd, &identity),
			     "cannot identify %s", path));
	if (op_identity_equal(&identity, &record->identity))
		return NULL;
	return op_error_new(0, "record again, or " REMEDY,
			    "%s has changed since it was profiled", path);
}

static bool try_file(struct hunt *hunt, const char *path)
{
	OP_AUTO(close) int fd = op_open_regular(AT_FDCWD, path);
	if (fd == -ENOENT || fd == -ENOTDIR)
		return false;

	struct op_error *err = check(hunt->record, fd, path);
	if (!err) {
		hunt->path = strdup(path);
		if (hunt->path)
			hunt->fd = op_move_fd(&fd);
		return hunt->path;
	}
	if (hunt->refusal)
		op_error_free(err);
	else
		hunt->refusal = err;
	return false;
}

static bool try_copy(struct hunt *hunt, const char *store)
{
	if (!hunt->record->copy)
		return false;

	OP_AUTO(free)
	char *path = op_format("%s/%s", store, hunt->record->copy);
	return path && try_file(hunt, path);
}

static bool try_tree(struct hunt *hunt, char *root)
{
	const char *name = op_base_name(hunt->record->path);
	OP_AUTO(fts_close)
	FTS *tree = fts_open((char *[]){ root, NULL },
			     FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, NULL);

	for (FTSENT *entry; tree && (entry = fts_read(tree));)
		if (entry->fts_info != FTS_D && entry->fts_info != FTS_DP &&
		    strcmp(entry->fts_name, name) == 0 &&
		    try_file(hunt, entry->fts_path))
			return true;
	return false;
}

static bool try_all(struct hunt *hunt, const struct pp_image *image,
		    const struct pp_search *search)
{
	const char *path = image->record->path;

	if ((path[0] == '/' && try_file(hunt, path)) ||
	    try_copy(hunt, image->store))
		return true;
	op_vec_for_each(root, &search->image_paths)
		if (try_tree(hunt, *root))
			return true;
	return false;
}

struct op_error *pp_locate(const struct pp_image *image,
			   const struct pp_search *search, int *fd, char **path)
{
	struct hunt hunt = { .record = image->record, .fd = -1 };

	if (!try_all(&hunt, image, search))
		return hunt.refusal ?:
			       op_error_new(0, REMEDY, "%s could not be found",
					    image->record->path);
	op_error_free(hunt.refusal);
	*fd = hunt.fd;
	*path = hunt.path;
	return NULL;
}
