/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a report shows of a profile, and how. All zero is the default. */
#ifndef PP_MODEL_VIEW_H
#define PP_MODEL_VIEW_H

#include "pp/symbols/demangle.h"

struct pp_view {
	bool symbols; /* a row for each symbol, not the summary */
	double threshold; /* in percent */
	bool reverse;
	enum pp_demangle demangle;
	bool long_filenames;
	bool no_header;
};

#endif
