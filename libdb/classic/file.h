/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One classic sample file. */
#ifndef LIBDB_CLASSIC_FILE_H
#define LIBDB_CLASSIC_FILE_H

#include "libdb/bytes.h"
#include "libdb/classic/layout.h"
#include "libutil/tally.h"

/** All zero is the empty one. */
struct odb_classic_file {
	uint64_t header[ODB_CLASSIC_HEADER_FIELDS];
	struct op_tally counts;
	const char *fault; /* "cut short" or "damaged"; NULL if it is sound */
};

/**
 * Read the header and the sound nodes of @path into the empty @file, which must
 * be released even after an error. @abi may be NULL, and is passed over for a
 * file that plainly has the 64-bit layout instead.
 */
OP_MUST_CHECK struct op_error *
odb_classic_file_read(const char *path, const struct odb_classic_layout *abi,
		      struct odb_classic_file *file);

/** The warning that @file, read from @path, deserves; or NULL. */
OP_MUST_CHECK struct op_error *
odb_classic_file_fault(const struct odb_classic_file *file, const char *path);

/** Fill the empty @out with @file as a classic recorder would write it. */
OP_MUST_CHECK struct op_error *
odb_classic_file_encode(const struct odb_classic_file *file,
			const struct odb_classic_layout *layout,
			struct odb_bytes *out);

void odb_classic_file_release(struct odb_classic_file *file);
OP_DEFINE_AUTO_VALUE(struct odb_classic_file, odb_classic_file_release)

#endif
