/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Remembers the contents of the files that were copied, from one recording to
 * the next and for reports, so that they need not be read again. It may forget
 * any of them.
 */
#ifndef LIBOP_FILE_VERSION_H
#define LIBOP_FILE_VERSION_H

#include "libop/identity.h"
#include "libutil/dir.h"

/** One inode between two changes. It has no padding. */
struct op_file_version {
	uint64_t device, inode;
	int64_t changed_s, changed_ns;
	uint8_t identity_hash[OP_HASH_SIZE];
};

/**
 * The version of @fd, which has @identity. False if it has no name, or changed
 * so lately that another change might leave its time as it is.
 */
bool op_file_version_of(int fd, const struct op_identity *identity,
			struct op_file_version *ret);

/** @images is the path of that directory. */
bool op_file_version_look_up(const char *images,
			     const struct op_file_version *version,
			     struct op_contents *ret);

/** @dir is the session directory. */
bool op_file_version_recall(struct op_dir *dir,
			    const struct op_file_version *version,
			    struct op_contents *ret);
void op_file_version_note(struct op_dir *dir,
			  const struct op_file_version *version,
			  const struct op_contents *contents);

#endif
