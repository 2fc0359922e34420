/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a report shows of a profile, and how. All zero is the default. */
#ifndef PP_MODEL_VIEW_H
#define PP_MODEL_VIEW_H

#include "libutil/vec.h"
#include "pp/symbols/demangle.h"

/** Unless a view names others first, each breaks the ties of those before it.
 */
enum pp_sort_key {
	PP_SORT_SAMPLE,
	PP_SORT_IMAGE,
	PP_SORT_APPLICATION,
	PP_SORT_SYMBOL,
	PP_SORT_LINE,
	PP_SORT_ADDRESS,
	PP_SORT_KEYS
};

struct pp_order {
	enum pp_sort_key at[PP_SORT_KEYS];
	size_t count;
};

enum pp_tree_order {
	PP_NO_TREE,
	PP_TOP_DOWN, /* below each function, its callees */
	PP_BOTTOM_UP, /* below each sampled function, its callers */
};

struct pp_view {
	bool symbols; /* a row for each symbol, not the summary */
	bool details; /* and below it, a row for each sampled address */
	bool assembly; /* with details: for each instruction instead */
	bool callgraph; /* and beside it, its callers and callees */
	enum pp_tree_order tree; /* the symbols are the nodes of a call tree */
	bool source; /* the details are source lines */
	bool lines, addresses, accumulated; /* more fields */
	bool global_percent; /* nested rows are shares of the grand total */
	/* Exact mangled names. They apply first: totals are of what remains. */
	struct op_strings include_symbols, exclude_symbols;
	double threshold; /* in percent */
	struct pp_order order; /* of symbols; a summary ignores it */
	bool reverse;
	enum pp_demangle demangle;
	bool long_filenames;
	bool no_header;
	size_t screen_columns; /* where the text must fit a terminal; else 0 */
};

bool pp_order_has(const struct pp_order *order, enum pp_sort_key key);

/** Whether the symbol with the mangled @name passes the lists of @view. */
bool pp_view_shows(const struct pp_view *view, const char *name);

/** Whether @view shows, or sorts by, the locations of symbols. */
bool pp_view_needs_lines(const struct pp_view *view);

/** The name to show for the file of @location; NULL if it has none. */
const char *pp_view_file_name(const struct pp_view *view,
			      const struct pp_location *location);

void pp_view_release(struct pp_view *view);

#endif
