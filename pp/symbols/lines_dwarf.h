/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The line tables of one ELF file, through libdw. */
#ifndef PP_SYMBOLS_LINES_DWARF_H
#define PP_SYMBOLS_LINES_DWARF_H

#include <elfutils/libdw.h>

#include "pp/symbols/sources.h"

struct pp_dwarf;

struct pp_question {
	uint64_t address;
	/* Left alone if the address has no line; NULL if that is not asked. */
	struct pp_location *answer;
	struct pp_place *place; /* to credit if it is inlined code; or NULL */
};

struct pp_questions {
	struct pp_question *at;
	size_t count, room;
};

/** The index of the first of the sorted @questions at or after @address. */
size_t pp_questions_from(const struct pp_questions *questions,
			 uint64_t address);

/** The whole name of the source that @unit calls @name, to be freed; or NULL.
 */
char *pp_dwarf_whole_name(Dwarf_Die *unit, const char *name);

/** Read the file of @reading's lines. @reading outlives *@ret. */
OP_MUST_CHECK struct op_error *pp_dwarf_open(struct pp_reading *reading,
					     struct pp_dwarf **ret);
void pp_dwarf_close(struct pp_dwarf *dwarf);
OP_DEFINE_AUTO(struct pp_dwarf, pp_dwarf_close)

/** Where the section @name is; in a relocatable file, where it was put. */
bool pp_dwarf_section(struct pp_dwarf *dwarf, const char *name,
		      uint64_t *address);

/**
 * Sort and answer @questions, decoding only the compilation units that hold
 * one. A damaged unit is an error, but the others still answer.
 */
OP_MUST_CHECK struct op_error *pp_dwarf_answer(struct pp_dwarf *dwarf,
					       struct pp_questions *questions);

#endif
