/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The source lines of an image's places and symbols. This runs in a worker. */
#ifndef PP_SYMBOLS_LINES_H
#define PP_SYMBOLS_LINES_H

#include "libutil/map.h"
#include "pp/symbols/cover.h"
#include "pp/symbols/locate.h"

/** The image's addresses from @start on lie in the file's @section. */
struct pp_span {
	char *section;
	uint64_t start, size;
};

/** Where an image's DWARF is. All zero has none. */
struct pp_lines {
	char *path;
	int fd; /* open while there is a @path */
	OP_VEC(struct pp_span) spans; /* none if the addresses are the file's */
	struct op_map names; /* owns the file names of the locations */
	struct op_map texts; /* see pp_lines_keep() */
	/* Why there is no DWARF: a warning, if a symbol of the image is shown.
	 */
	struct op_error *absence;
};

/** Take the DWARF from @fd, which stays the caller's, the ELF file @path. */
OP_MUST_CHECK struct op_error *pp_lines_use(struct pp_lines *lines, int fd,
					    const char *path);

/** Add a span; the first that holds an address counts. False without memory. */
OP_MUST_CHECK bool pp_lines_add_span(struct pp_lines *lines,
				     const char *section, uint64_t start,
				     uint64_t size);

/** A copy of @text that lasts as long as @lines. NULL for NULL, or no memory.
 */
const char *pp_lines_keep(struct pp_lines *lines, const char *text);

struct pp_reading;

/**
 * Set the locations that the search of @reading asks for, and credit inlined
 * functions if it asks for that. The cover is finished. The names last as long
 * as the lines of @reading.
 */
OP_MUST_CHECK struct op_error *pp_lines_find(struct pp_reading *reading);

void pp_lines_release(struct pp_lines *lines);

static inline bool pp_lines_wanted(const struct pp_search *search)
{
	return search->symbol_lines || search->place_lines || search->inlines;
}

#endif
