/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The line tables of one ELF file, through libdw. */
#ifndef PP_SYMBOLS_LINES_DWARF_H
#define PP_SYMBOLS_LINES_DWARF_H

#include "libutil/map.h"
#include "pp/symbols/image.h"

struct pp_dwarf;

struct pp_question {
	uint64_t address;
	struct pp_location *answer; /* left alone if the address has no line */
};

struct pp_questions {
	struct pp_question *at;
	size_t count, room;
};

/** Read @fd, which stays the caller's. @path outlives *@ret. */
OP_MUST_CHECK struct op_error *pp_dwarf_open(int fd, const char *path,
					     struct pp_dwarf **ret);
void pp_dwarf_close(struct pp_dwarf *dwarf);
OP_DEFINE_AUTO(struct pp_dwarf, pp_dwarf_close)

/** Where the section @name is; in a relocatable file, where it was put. */
bool pp_dwarf_section(struct pp_dwarf *dwarf, const char *name,
		      uint64_t *address);

/**
 * Sort and answer @questions, decoding only the compilation units that hold
 * one. The file names go in @names, whose values are for free(). A damaged unit
 * is an error, but the others still answer.
 */
OP_MUST_CHECK struct op_error *pp_dwarf_answer(struct pp_dwarf *dwarf,
					       struct pp_questions *questions,
					       struct op_map *names);

#endif
