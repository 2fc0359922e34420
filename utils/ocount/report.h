/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The counts of one run or interval, as a table or in brief. */
#ifndef UTILS_OCOUNT_REPORT_H
#define UTILS_OCOUNT_REPORT_H

#include "utils/ocount/counters.h"
#include "utils/ocount/options.h"

/** Print the latest readings of @counters, which took @elapsed_ns. */
OP_MUST_CHECK struct op_error *
ocount_report(FILE *out, const struct ocount_options *options,
	      const struct ocount_counters *counters, uint64_t elapsed_ns);

#endif
