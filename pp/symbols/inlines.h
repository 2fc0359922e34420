/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Gives the places in inlined code to the functions that it came from. */
#ifndef PP_SYMBOLS_INLINES_H
#define PP_SYMBOLS_INLINES_H

#include "pp/symbols/debug_split.h"
#include "pp/symbols/lines_dwarf.h"

/** All zero but @split.reading to begin with. */
struct pp_inlines {
	struct pp_split split;
	struct op_map symbols; /* their indexes, by name and declaration */
	/* Kept apart, since questions point into the image's own. */
	OP_VEC(struct pp_symbol) added;
	struct op_error *missing; /* the first split unit that is */
};

/**
 * Move each place of @questions that is inlined code of @unit to a symbol for
 * the innermost function. All the copies of a function in the image share one.
 * False without memory.
 */
OP_MUST_CHECK bool pp_inlines_credit(struct pp_inlines *inlines,
				     Dwarf_Die *unit,
				     const struct pp_questions *questions);

/** After the last question: give the image those symbols. False without memory.
 */
OP_MUST_CHECK bool pp_inlines_add_symbols(struct pp_inlines *inlines);

/** Warn of what could not be read, and release @inlines. */
void pp_inlines_finish(struct pp_inlines *inlines);
OP_DEFINE_AUTO_VALUE(struct pp_inlines, pp_inlines_finish)

#endif
