/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The events that have a name on this machine. */
#ifndef LIBOP_EVENTS_CATALOG_H
#define LIBOP_EVENTS_CATALOG_H

#include "libop/events/counter.h"

struct op_event_mask {
	const char *name, *description;
	uint64_t code;
	bool is_default;
};

/** All of it is borrowed, until the visitor returns. */
struct op_event_info {
	const char *name, *description;
	/* "timer", "software", "generic", "classic", "sysfs" or "libpfm4" */
	const char *source;
	uint64_t code;
	uint64_t least_period; /* 0 for the timer, which takes no count */
	const struct op_event_mask *masks;
	size_t mask_count;
	/* The kernel has it. Permission to count it is another matter. */
	bool countable;
};

/** An error ends the visit, and is its result. */
typedef struct op_error *op_event_visitor(void *context,
					  const struct op_event_info *info);

/** Visit the names, source by source. One comes again only to add masks. */
OP_MUST_CHECK struct op_error *op_events_visit(op_event_visitor *visit,
					       void *context);

/**
 * Find libpfm4's table for a CPU that need not be this one, by its name ("hsw")
 * or a classic one ("i386/haswell"). The strings are static.
 */
OP_MUST_CHECK struct op_error *
op_event_model_find(const char *type, const char **name, const char **label);

/** Visit the table that was found as @name. None of it is tried. */
OP_MUST_CHECK struct op_error *
op_events_visit_model(const char *name, op_event_visitor *visit, void *context);

/** Open @event for a moment. Returns 0 or an errno for op_event_explain(). */
int op_event_try(const struct op_event *event);

/** Whether the result @code of op_event_try() says only "not for this user". */
bool op_event_is_forbidden(int code);

/** Whether @event, counted in user code alone, is 0 whatever happens. */
bool op_event_only_in_kernel(const struct op_event *event);

/** The setting kernel.perf_event_paranoid; 0 if there is none. */
long op_perf_paranoia(void);

#endif
