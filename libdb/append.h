/* SPDX-License-Identifier: GPL-2.0-or-later */
/* All that the writer does to files other than the commit. */
#ifndef LIBDB_APPEND_H
#define LIBDB_APPEND_H

#include "libdb/placement.h"

/**
 * Bring the files back to what @commit says, after a crash: cut off tails and
 * remove orphans. A recovered commit gets the lengths that its files have.
 */
OP_MUST_CHECK struct op_error *odb_files_resume(const struct odb_folder *folder,
						struct odb_commit *commit);

/** Append the waiting blocks to each touched file, and raise its length. */
OP_MUST_CHECK struct op_error *odb_files_append(const struct odb_folder *folder,
						struct odb_placement *placement,
						bool durable);

/** Take that back, as far as it went. */
void odb_files_roll_back(const struct odb_folder *folder,
			 struct odb_placement *placement);

#endif
