/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The other half of a skeleton unit, from a .dwo file or a .dwp package. */
#ifndef PP_SYMBOLS_DEBUG_SPLIT_H
#define PP_SYMBOLS_DEBUG_SPLIT_H

#include "pp/symbols/debug_parts.h"

/** All zero but @reading to begin with. It holds one unit at a time. */
struct pp_split {
	struct pp_reading *reading;
	Dwarf_Die unit;
	Dwarf_Addr bias; /* to add to the addresses in @unit */

	struct pp_debug_elf package, file, joined;
	bool package_sought;
	uint8_t *addresses;
};

/** Set the unit and bias of @split to those of @skeleton. */
OP_MUST_CHECK struct op_error *pp_split_open(struct pp_split *split,
					     Dwarf_Die *skeleton);

void pp_split_release(struct pp_split *split);

#endif
