/* SPDX-License-Identifier: GPL-2.0-or-later */
/* An archive: a directory that stands in for "/" when a profile is reported. */
#ifndef PP_ARCHIVE_ARCHIVE_H
#define PP_ARCHIVE_ARCHIVE_H

#include "libop/layout.h"
#include "pp/archive/tree.h"
#include "pp/model/profile.h"

/** The name of the session directory in every archive. */
#define PP_ARCHIVE_HOME (&OP_SYSTEM_SESSION_DIR[1])

/** What the archive's images/ has of one image; NULL for nothing. */
struct pp_kept {
	char *copy, *symbols;
};

struct pp_archive {
	const struct pp_query *query;
	const struct op_warnings *warnings;
	bool sources; /* take the source files too */
	struct op_dir *tree; /* NULL: only list what would be taken */
	struct op_strings listed;

	struct pp_profile profile;
	struct op_map kept; /* struct pp_kept, by the image's index */
	struct op_map taken; /* the paths of @listed */
	struct op_map left_out; /* the paths of sources that were not taken */
	struct op_error *why_left_out; /* of the first of them */
};

/**
 * Write what the query of @archive selects to @directory, which is made if need
 * be; or with NULL, put the paths of the originals in its list. A session that
 * is there already is replaced. Release @archive whatever the result.
 */
OP_MUST_CHECK struct op_error *pp_archive_make(struct pp_archive *archive,
					       const char *directory);

void pp_archive_release(struct pp_archive *archive);
OP_DEFINE_AUTO_VALUE(struct pp_archive, pp_archive_release)

/* The steps of pp_archive_make(): */

/** Take the files of the named @image. */
OP_MUST_CHECK struct op_error *pp_archive_image(struct pp_archive *archive,
						const struct pp_image *image);

/** Take @session, once all images are taken. */
OP_MUST_CHECK struct op_error *
pp_archive_session(struct pp_archive *archive,
		   const struct pp_session *session);

/** Add @path to the list, unless it is there. */
OP_MUST_CHECK struct op_error *pp_archive_list(struct pp_archive *archive,
					       const char *path);

/**
 * Copy the file @path to @name, or list it. It is an error, with the code of
 * the failure, if it cannot be opened. A NULL @name means a lack of memory.
 */
OP_MUST_CHECK struct op_error *
pp_archive_file(struct pp_archive *archive, const char *path, const char *name);

#endif
