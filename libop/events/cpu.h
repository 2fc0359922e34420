/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The processor, as reports and ophelp name it. */
#ifndef LIBOP_EVENTS_CPU_H
#define LIBOP_EVENTS_CPU_H

#include <stdint.h>

struct op_cpu {
	char label[128]; /* the model, or else the architecture */
	const char *type; /* the classic name of its counters; static */
	uint64_t khz; /* its nominal speed; 0 if unknown */
};

/** The classic type where there are no counters, or they are not used. */
#define OP_CPU_TYPE_TIMER "timer"

void op_cpu_read(struct op_cpu *cpu);

#endif
