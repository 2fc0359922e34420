/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Rewrites some segments as one that is coarser. Every count is kept. */
#ifndef LIBDB_MERGE_MERGE_H
#define LIBDB_MERGE_MERGE_H

#include <stdatomic.h>

#include "libdb/merge/draft.h"
#include "libdb/merge/grid.h"

struct odb_merge {
	struct odb_commit inputs; /* only the segments and their files */
	enum odb_level level;
	struct odb_grid grid; /* the caller may add boundaries */
	struct odb_drafts draft;
	atomic_bool cancelled;
	/* 0, or from 1, a segment that is damaged or a later release's. */
	size_t unsound;
};

/** Finish the draft, or find a segment unsound, or fail. */
OP_MUST_CHECK struct op_error *odb_merge_run(struct odb_merge *merge);

#endif
