/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Says which generated code was at an address, at a time. */
#ifndef PP_SYMBOLS_TIMELINE_H
#define PP_SYMBOLS_TIMELINE_H

#include "libdb/generated.h"
#include "libutil/vec.h"

struct pp_timeline_entry {
	struct odb_code code;
	size_t order; /* in the file */
	uint64_t reach; /* the highest end of this and all lower entries */
};

/** All zero is the empty one. */
struct pp_timeline {
	OP_VEC(struct pp_timeline_entry) entries; /* by address */
	bool cut;
	uint64_t cut_ms; /* if so, nothing is known from then on */
};

/** Fill @timeline from @file, which outlives it. After an error it is empty. */
OP_MUST_CHECK struct op_error *pp_timeline_read(struct pp_timeline *timeline,
						struct odb_cursor file);

/**
 * The code that was at @address from @start_ms until @end_ms. NULL if there was
 * none, or if more than one name is possible, which sets *@contested.
 */
const struct odb_code *pp_timeline_find(const struct pp_timeline *timeline,
					uint64_t address, uint64_t start_ms,
					uint64_t end_ms, bool *contested);

#endif
