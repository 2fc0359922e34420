/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Repeats a report until the user, or the reader of a pipe, has had enough.
 * Each is made by a new process, so nothing piles up and keys work meanwhile.
 */
#ifndef PP_WATCH_WATCH_H
#define PP_WATCH_WATCH_H

#include <stdbool.h>
#include <stdint.h>

#include "libutil/error.h"

struct pp_refresh {
	uint64_t last_ms; /* how far back it is to look */
	size_t columns; /* of the screen; 0 for plain output */
	bool has_reported; /* an earlier one has, so the request is sound */
};

enum pp_refresh_result {
	PP_REFRESH_REPORTED,
	PP_REFRESH_FAILED, /* it has said why, and the watch ends */
	PP_REFRESH_EMPTY, /* it has said why, and the watch goes on */
};

struct pp_watch {
	uint64_t period_ms;
	bool plain; /* even on a terminal */
	/** In the new process: write to standard output and standard error. */
	enum pp_refresh_result (*refresh)(void *context,
					  const struct pp_refresh *refresh);
	void *context;
};

/** *@failed: it ended with PP_REFRESH_FAILED. */
OP_MUST_CHECK struct op_error *pp_watch_run(const struct pp_watch *watch,
					    bool *failed);

#endif
