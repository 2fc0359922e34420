// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Claims last until interrupts are next on, so they just follow one another,
 * and the last release frees them all.
 */
#include <asm/local.h>
#include <linux/minmax.h>
#include <linux/percpu.h>
#include <linux/topology.h>
#include <linux/vmalloc.h>

#include "arena.h"
#include "oprofile_uapi.h"

#define ARENA_BYTES (2 * OPROFILE_STACK_BYTES)
#define ONE_CLAIM BIT(32)

struct arena {
	void *memory;
	/* Claims above, bytes below: one word, which an NMI cannot tear. */
	local_t state;
};

static DEFINE_PER_CPU(struct arena, arenas);

int op_arena_create(unsigned int cpu)
{
	struct arena *arena = per_cpu_ptr(&arenas, cpu);

	if (!arena->memory)
		arena->memory = vzalloc_node(ARENA_BYTES, cpu_to_node(cpu));
	return arena->memory ? 0 : -ENOMEM;
}

void op_arenas_destroy(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		vfree(per_cpu(arenas, cpu).memory);
		per_cpu(arenas, cpu).memory = NULL;
	}
}

void *op_arena_claim(u32 least, u32 *bytes)
{
	struct arena *arena = this_cpu_ptr(&arenas);
	long old;

	do {
		old = local_read(&arena->state);
		*bytes = min(*bytes, ARENA_BYTES - lower_32_bits(old));
		if (*bytes < least)
			return NULL;
	} while (local_cmpxchg(&arena->state, old, old + ONE_CLAIM + *bytes) !=
		 old);
	return arena->memory + lower_32_bits(old);
}

void op_arena_release(void)
{
	struct arena *arena = this_cpu_ptr(&arenas);
	long old, new;

	do {
		old = local_read(&arena->state);
		new = upper_32_bits(old) > 1 ? old - ONE_CLAIM : 0;
	} while (local_cmpxchg(&arena->state, old, new) != old);
}
