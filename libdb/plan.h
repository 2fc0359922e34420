/* SPDX-License-Identifier: GPL-2.0-or-later */
/* When segments are cut, merged and dropped. */
#ifndef LIBDB_PLAN_H
#define LIBDB_PLAN_H

#include "libdb/compact.h"
#include "libdb/segments.h"

#define ODB_MINUTE_MS 60000ULL
#define ODB_HOUR_MS (60 * ODB_MINUTE_MS)

/** What to do with the segments from @first up to, but without, @end. */
struct odb_plan {
	size_t first, end; /* equal if there is nothing to do */
	bool drop;
	enum odb_level level; /* otherwise, that of the one that they become */
};

bool odb_plan_cuts(const struct odb_commit *commit,
		   const struct odb_limits *limits, uint64_t now_ms);

/** False without memory. */
OP_MUST_CHECK bool odb_plan_make(const struct odb_commit *commit,
				 const struct odb_limits *limits,
				 uint64_t now_ms, struct odb_plan *ret);

#endif
