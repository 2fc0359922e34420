/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One session's directory: reaching its files, naming them, finding them. */
#ifndef LIBDB_FOLDER_H
#define LIBDB_FOLDER_H

#include "libdb/schema.h"
#include "libutil/dir.h"
#include "libutil/vec.h"

#define ODB_COMMIT_FILE "commit"
#define ODB_NEW_COMMIT_FILE "commit.new"

struct odb_folder {
	struct op_dir *dir;
	const char *prefix; /* the session's place in @dir: "" or "NAME/" */
};

/* Like those of struct op_dir, with names that are relative to the session. */
int odb_folder_open(const struct odb_folder *folder, const char *name,
		    int flags, mode_t mode);
int odb_folder_mkdir(const struct odb_folder *folder, const char *name);
int odb_folder_rename(const struct odb_folder *folder, const char *from,
		      const char *to);
int odb_folder_remove(const struct odb_folder *folder, const char *name);

/** odb_map() of the file @name. */
OP_MUST_CHECK int odb_folder_map(const struct odb_folder *folder,
				 const char *name, uint64_t limit,
				 struct odb_cursor *ret);

/** Make the entries of the directory @name durable. Returns 0 or -errno. */
int odb_folder_sync(const struct odb_folder *folder, const char *name);

/** "cannot @verb PATH", for the -errno @result; NULL if that is 0. */
OP_MUST_CHECK struct op_error *odb_folder_error(const struct odb_folder *folder,
						int result, const char *verb,
						const char *name);

/**
 * The name for a new file with the role and tid of @file, in the directory of
 * @image unless that is NULL. The caller frees it. NULL without memory.
 */
char *odb_name_make(const struct odb_file *file, const struct odb_image *image,
		    uint64_t serial);

/** The serial in @name, or 0 if odb_name_make() gives no such name. */
uint64_t odb_name_serial(const char *name);

static inline mode_t odb_role_mode(enum odb_role role)
{
	return role == ODB_ROLE_ARGUMENTS ? 0600 : 0666;
}

/** The role that a name with a serial stands for. */
enum odb_role odb_name_role(const char *name);

/** Add the names that have a serial to the empty @names, oldest first. */
OP_MUST_CHECK struct op_error *odb_folder_list(const struct odb_folder *folder,
					       struct op_strings *names);

/** Remove the file @name, and its directory if that leaves it empty. */
void odb_folder_discard(const struct odb_folder *folder, const char *name);

/** Remove the directories of ours that a crash has left empty. */
void odb_folder_prune(const struct odb_folder *folder);

/** Call @act on the directory of the file @name, if it has one of its own. */
int odb_folder_on_directory(const struct odb_folder *folder, const char *name,
			    int (*act)(const struct odb_folder *,
				       const char *));

#endif
