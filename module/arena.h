/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Each CPU's private memory for stacks on their way to its ring, which an NMI
 * cannot write and the module must not read.
 */
#ifndef OP_ARENA_H
#define OP_ARENA_H

#include <linux/types.h>

/* Process context. Gives @cpu an arena unless it has one. */
int op_arena_create(unsigned int cpu);
/* Process context, once nothing is claimed. */
void op_arenas_destroy(void);

/*
 * Any context, with interrupts off, on a CPU that has an arena. Claims *@bytes,
 * or lowers that to what is left; NULL if that is below @least. Sizes are
 * multiples of 8. Each claim ends with op_arena_release() on the same CPU.
 */
void *op_arena_claim(u32 least, u32 *bytes);
void op_arena_release(void);

#endif
