/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The kernel's performance monitoring units, as sysfs describes them. */
#ifndef LIBOP_EVENTS_PMU_H
#define LIBOP_EVENTS_PMU_H

#include <limits.h>

#include "libop/events/counter.h"

#define OP_PMU_ROOT "/sys/bus/event_source/devices"

struct op_pmu {
	const char *root;
	char name[NAME_MAX + 1];
	bool core; /* it is part of a CPU core */
	struct op_counter blank; /* its type and its CPUs */
};

/** Those of the cores: none, one, or on a hybrid CPU one for each kind. */
struct op_pmus {
	const char *root;
	size_t count;
	struct op_pmu at[OP_EVENT_PMUS_MAX];
};

void op_pmus_read(const char *root, struct op_pmus *ret);

/** False if there is none called @name. */
bool op_pmu_read(const char *root, const char *name, struct op_pmu *ret);

/** Append the sorted names in the directory @path, if there is one. */
void op_pmu_list(const char *path, struct op_strings *names);

/** Append the names of the events of @pmu. */
void op_pmu_events(const struct op_pmu *pmu, struct op_strings *names);

/** The terms of its event @name, for the caller to free; or NULL. */
char *op_pmu_terms(const struct op_pmu *pmu, const char *name);

/** Set in @counter the fields of @terms, such as "event=0x3c,umask=1,inv". */
OP_MUST_CHECK struct op_error *op_pmu_encode(const struct op_pmu *pmu,
					     const char *terms,
					     struct op_counter *counter);

#endif
