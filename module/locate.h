/* SPDX-License-Identifier: GPL-2.0-or-later */
/* From a user address to a file and an offset, without ever waiting. */
#ifndef OP_LOCATE_H
#define OP_LOCATE_H

#include <linux/mm_types.h>

#include "oprofile_uapi.h"

struct op_location {
	enum oprofile_code code;
	u64 cookie;
	u64 offset;
	u64 neighbour_address;
	u32 neighbour_page;
	u16 flags; /* OPROFILE_SAMPLE_* */
};

/*
 * IRQ context, under RCU, with @mm the current task's. Locks are only tried, so
 * the interrupted code may hold them. @at comes in unresolved, with the address
 * as its offset, and stays so if nothing better can be learned.
 */
void op_locate(struct mm_struct *mm, struct op_location *at);

#endif
