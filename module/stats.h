/* SPDX-License-Identifier: GPL-2.0-or-later */
/* cpu_type and stats/, under /sys/module/oprofile. */
#ifndef OP_STATS_H
#define OP_STATS_H

#include <linux/percpu.h>

/* These samples are all recorded; the rings' ledgers count those that are not.
 */
enum op_stat {
	OP_STAT_NO_MAPPING, /* user code left unresolved */
	OP_STAT_NO_MM, /* user code in a task without memory */
	OP_STAT_NO_SLOT, /* a file that could not be given a cookie */
	OP_STAT_BY_PAGE, /* looked up by its page, as mmap_lock was busy */
	OP_STATS
};

DECLARE_PER_CPU(u64, op_stats[OP_STATS]);

/* Any context. */
static inline void op_stats_count(enum op_stat stat)
{
	this_cpu_inc(op_stats[stat]);
}

/* Process context, while nothing is sampled. */
void op_stats_clear(void);

/* @pmu names the PMU that can sample, or is NULL. */
int op_stats_register(const char *pmu);
void op_stats_unregister(void);

#endif
