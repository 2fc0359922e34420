/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The places that names of events come from. Only for this folder. */
#ifndef LIBOP_EVENTS_SOURCE_H
#define LIBOP_EVENTS_SOURCE_H

#include "libop/events/catalog.h"
#include "libop/events/pmu.h"

/* The least counts of events that may come in every cycle, and of misses. */
#define OP_LEAST_FREQUENT 6000
#define OP_LEAST_RARE 500

struct op_event_source {
	/**
	 * If the name is one of its own, give @event its counters, description,
	 * code and mask; else leave it alone.
	 */
	struct op_error *(*find)(const struct op_pmus *pmus,
				 const struct op_event_spec *spec,
				 struct op_event *event);
	/** Visit its names. It need not say whether they are countable. */
	struct op_error *(*list)(const struct op_pmus *pmus,
				 op_event_visitor *visit, void *context);
};

extern const struct op_event_source op_generic_events, op_sysfs_events,
	op_libpfm_events;

/** Visit the names of every source, without trying them. Some come twice. */
OP_MUST_CHECK struct op_error *op_event_sources_list(const struct op_pmus *pmus,
						     op_event_visitor *visit,
						     void *context);

/** op_event_resolve(), for the machine that has @pmus. */
OP_MUST_CHECK struct op_error *
op_event_resolve_on(const struct op_pmus *pmus,
		    const struct op_event_spec *spec, struct op_event *ret);

/** The error for a @name that no source has. */
OP_MUST_CHECK struct op_error *op_event_unknown(const struct op_pmus *pmus,
						const char *name);

/** The least count of a hardware event of which only the name is known. */
uint64_t op_event_least_period(const char *name);

/** Whether only the PMU of a core could count @event, by its type alone. */
bool op_event_needs_pmu(const struct op_event *event);

/** Whether @spec leaves the mask out, or gives it as 0 or as @usual. */
bool op_event_mask_is_plain(const struct op_event_spec *spec, uint64_t usual);

#endif
