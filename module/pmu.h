/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which of the kernel's perf counters the module can sample with. */
#ifndef OP_PMU_H
#define OP_PMU_H

#include <linux/perf_event.h>

#include "oprofile_uapi.h"

/* Whether @counter, sampled at @period, is of a kind and a rate to be tried. */
int op_pmu_check(const struct oprofile_counter *counter, u64 period);

/*
 * Process context, not within CPU hotplug, whose lock a software event takes.
 * A disabled sampling counter on @cpu, or an ERR_PTR().
 */
struct perf_event *op_pmu_open(const struct oprofile_event *event,
			       const struct oprofile_counter *counter,
			       unsigned int cpu,
			       perf_overflow_handler_t handler, void *context);

/* Likewise. The name of the PMU that can sample cycles, or NULL. */
const char *op_pmu_name(void);

#endif
