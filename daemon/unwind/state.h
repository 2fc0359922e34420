/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The registers of one frame, and the stack that they point into. */
#ifndef DAEMON_UNWIND_STATE_H
#define DAEMON_UNWIND_STATE_H

#include <string.h>

#include "daemon/unwind/machine.h"
#include "daemon/unwind/unwind.h"

struct opd_state {
	uint64_t pc;
	uint64_t registers[OPD_REGISTERS];
	uint32_t known; /* as in a snapshot */
	bool interrupted; /* else @pc is a return address */
};

static inline bool opd_state_has(const struct opd_state *state, uint64_t number)
{
	return number < OPD_REGISTERS && state->known & OPD_BIT(number);
}

static inline void opd_state_set(struct opd_state *state, unsigned int number,
				 uint64_t value)
{
	state->registers[number] = value;
	state->known |= OPD_BIT(number);
}

/** The copy of @size bytes at @address, or NULL if no one piece has them. */
static inline const unsigned char *
opd_snapshot_at(const struct opd_snapshot *snapshot, uint64_t address,
		size_t size)
{
	for (size_t i = 0; i < snapshot->piece_count; i++) {
		const struct opd_stack_piece *piece = &snapshot->pieces[i];
		uint64_t skip = address - piece->address;

		if (skip < piece->size && size <= piece->size - skip)
			return piece->bytes + skip;
	}
	return NULL;
}

static inline bool opd_snapshot_word(const struct opd_snapshot *snapshot,
				     uint64_t address, uint64_t *ret)
{
	const unsigned char *at = opd_snapshot_at(snapshot, address, OPD_WORD);

	if (at)
		memcpy(ret, at, OPD_WORD);
	return at;
}

#endif
