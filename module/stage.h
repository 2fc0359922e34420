/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Where a counter's samples wait, on their CPU, for a context that may look up
 * files and write to the ring. A counter can fire in an NMI, under the runqueue
 * lock, or within the page fault handler.
 */
#ifndef OP_STAGE_H
#define OP_STAGE_H

#include <linux/ptrace.h>

/* Process context. Gives @cpu, which has a ring, a stage unless it has one. */
int op_stage_create(unsigned int cpu);
/* Process context, once nothing adds. What was waiting reaches the rings. */
void op_stages_destroy(void);

/* Any context, on a CPU that has a stage. Samples the current task. */
void op_stage_add(u8 event, struct pt_regs *regs, u64 now_ns);

/* Process context. Returns when all earlier samples are in the ledgers. */
void op_stages_flush(void);

#endif
