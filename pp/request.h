/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What opreport is asked for: its options, what they imply, and which clash. */
#ifndef PP_REQUEST_H
#define PP_REQUEST_H

#include "pp/compare/absolute.h"
#include "pp/format/format.h"
#include "pp/model/load.h"

struct pp_request {
	struct pp_query query; /* in a difference, of the second side */
	struct pp_spec baseline; /* the first side */
	bool compares;
	struct pp_absolute absolute;
	struct pp_comparison comparison; /* what that comes to */
	struct pp_view view;
	const struct pp_format *format;
	char *output_file;
	uint64_t watch_ms; /* the period of --watch, or 0 */
	struct pp_command *command;
};

static inline bool pp_request_writes_stacks(const struct pp_request *request)
{
	return request->format->needs & PP_NEED_STACKS;
}

/** Fill @request, which has its command and its default format, from the
 * former. */
OP_MUST_CHECK struct op_error *pp_request_parse(struct pp_request *request);

void pp_request_release(struct pp_request *request);

#endif
