/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Runs an FDE's program, to learn where the caller's registers are. */
#ifndef DAEMON_UNWIND_ROW_H
#define DAEMON_UNWIND_ROW_H

#include "daemon/unwind/cfi.h"
#include "daemon/unwind/unwind.h"

enum opd_where {
	OPD_SAME,
	OPD_UNDEFINED,
	OPD_AT_OFFSET, /* in memory, at the CFA plus @number */
	OPD_IS_OFFSET,
	OPD_IN_REGISTER, /* register @number */
	OPD_AT_EXPRESSION,
	OPD_IS_EXPRESSION,
};

struct opd_column {
	enum opd_where where;
	uint32_t size; /* of the expression */
	union {
		uint64_t number;
		const unsigned char *expression;
	};
};

/** The CFA is the caller's stack pointer. A row points into its section. */
struct opd_row {
	struct opd_column cfa; /* IN_REGISTER, plus the offset; IS_EXPRESSION */
	uint64_t cfa_offset;
	struct opd_column columns[OPD_REGISTERS];
};

/** Take @cost from *@fuel, the work that one stack may still cause. */
static inline bool opd_spend(long *fuel, long cost)
{
	*fuel -= cost;
	return *fuel >= 0;
}

/** The row of @address. False if the program is garbage, or *@fuel ran out. */
bool opd_row_find(const struct opd_cfi *cfi, const struct opd_fde *fde,
		  uint64_t address, long *fuel, struct opd_row *ret);

#endif
