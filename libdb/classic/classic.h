/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The part of a session that OProfile 0.9.4 to 1.4 wrote. Its files are read
 * one at a time when it is opened, and their counts kept in our own coding.
 */
#ifndef LIBDB_CLASSIC_CLASSIC_H
#define LIBDB_CLASSIC_CLASSIC_H

#include "libdb/catalog.h"
#include "libdb/classic/layout.h"

struct odb_classic_group;

/** All zero is the empty one. */
struct odb_classic {
	OP_VEC(struct odb_classic_group) groups;
};

/** Whether the session at @path has a classic part. */
bool odb_classic_exists(const char *path);

/**
 * Read it into the empty @classic, and add its records and ledger to @catalog.
 * A file that cannot be read costs a warning. Without @abi, the session
 * directory's abi file tells the layout.
 */
OP_MUST_CHECK struct op_error *
odb_classic_load(const char *path, const struct odb_classic_layout *abi,
		 const struct op_warnings *warnings,
		 struct odb_catalog *catalog, struct odb_classic *classic);

/** Its groups have no time: their spans are 0. */
OP_MUST_CHECK struct op_error *
odb_classic_scan(const struct odb_classic *classic,
		 const struct odb_scan *scan);

void odb_classic_release(struct odb_classic *classic);

#endif
