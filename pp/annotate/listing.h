/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the text of source and assembly listings shares. */
#ifndef PP_ANNOTATE_LISTING_H
#define PP_ANNOTATE_LISTING_H

#include "pp/annotate/annotate.h"

/** Whether @out is a terminal, and the environment lets it have colour. */
bool pp_listing_wants_colour(FILE *out);

/** The comment that holds the command line and the preamble. */
OP_MUST_CHECK struct op_error *
pp_listing_opening(FILE *out, const struct pp_annotation *annotation);

/** The count and the percentage of each column. */
void pp_listing_counts(FILE *out, const struct pp_annotation *annotation,
		       const struct pp_cells *cells);

/**
 * A line but for its newline: the counts, a colon and @text, coloured if it is
 * hot. With NULL or empty @cells the margin is blank.
 */
void pp_listing_line(FILE *out, const struct pp_annotation *annotation,
		     const struct pp_cells *cells, const char *text);

/** @text with its tabs and form feeds, but other control characters escaped. */
void pp_listing_text(FILE *out, const char *text);

/** A space and a comment with the totals of the @count @symbols, if any. */
OP_MUST_CHECK struct op_error *
pp_listing_totals(FILE *out, const struct pp_annotation *annotation,
		  const struct pp_row *const *symbols, size_t count);

#endif
