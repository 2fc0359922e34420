/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The DWARF expressions that call-frame information may hold. */
#ifndef DAEMON_UNWIND_EXPRESSION_H
#define DAEMON_UNWIND_EXPRESSION_H

#include "daemon/unwind/row.h"
#include "daemon/unwind/state.h"

struct opd_evaluation {
	const struct opd_snapshot *snapshot;
	const struct opd_state *state;
	long *fuel;
	const uint64_t *cfa; /* is on the stack at first, unless NULL */
	const uint64_t *stand_in; /* unless NULL, for memory that is missing */
	uint64_t missing; /* set to the address that was not copied */
};

/** The value of @column's expression; false if it has none, or takes long. */
bool opd_evaluate(struct opd_evaluation *evaluation,
		  const struct opd_column *column, uint64_t *ret);

#endif
