/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which waits get a sample, so that each CPU keeps to a rate without bias. */
#ifndef OP_THINNING_H
#define OP_THINNING_H

#include <linux/types.h>

/* How far a series of short waits has come. It starts as zeros. */
struct op_cell {
	u64 length_ns, passed_ns, point_ns;
};

/* Process context. Allows each CPU one sample in @period_ns, on average. */
void op_thinning_reset(u32 period_ns);

/*
 * With interrupts off, and @cell locked. The time that a sample of this wait
 * stands for, which on average is @wait_ns; or 0 for no sample.
 */
u64 op_thinning_weigh(struct op_cell *cell, u64 wait_ns, u64 now_ns);

/* With interrupts off. This CPU takes a sample. */
void op_thinning_charge(u64 now_ns);

#endif
