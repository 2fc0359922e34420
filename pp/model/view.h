/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a report shows of a profile, and how. All zero is the default. */
#ifndef PP_MODEL_VIEW_H
#define PP_MODEL_VIEW_H

#include "libutil/vec.h"
#include "pp/symbols/demangle.h"

struct pp_view {
	bool symbols; /* a row for each symbol, not the summary */
	bool details; /* and below it, a row for each sampled address */
	bool callgraph; /* and beside it, its callers and callees */
	bool lines, addresses, accumulated; /* more fields */
	bool global_percent; /* nested rows are shares of the grand total */
	/* Exact mangled names. They apply first: totals are of what remains. */
	struct op_strings include_symbols, exclude_symbols;
	double threshold; /* in percent */
	bool reverse;
	enum pp_demangle demangle;
	bool long_filenames;
	bool no_header;
};

#endif
