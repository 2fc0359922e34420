/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "daemon/unwind/trail.h"

#include "libutil/prefetch.h"

#define TRAILS 1024
/* The innermost frames vary most, and are small. */
#define INNER_BYTES 768
/* A frame ends with the return address and the registers that it saves. */
#define SAVED_BYTES (7 * OPD_WORD)

static struct opd_trail *trail_of(size_t size)
{
	static struct opd_trail trails[TRAILS];

	return &trails[size / OPD_ALIGNMENT % TRAILS];
}

void opd_unwind_expect(const struct opd_stack_piece *piece)
{
	const struct opd_trail *trail = trail_of(piece->size);

	op_prefetch(piece->bytes, OP_MIN(piece->size, INNER_BYTES));
	for (size_t i = 0; i < trail->count; i++) {
		size_t top = trail->tops[i] * OPD_WORD;

		if (top > INNER_BYTES && top <= piece->size) {
			__builtin_prefetch(piece->bytes + top - OPD_WORD);
			__builtin_prefetch(piece->bytes + top - SAVED_BYTES);
		}
		__builtin_prefetch(trail->rules[i]);
	}
}

struct opd_trail *opd_trail_begin(const struct opd_snapshot *snapshot)
{
	struct opd_trail *trail =
		trail_of(snapshot->piece_count ? snapshot->pieces->size : 0);

	if (snapshot->piece_count && !snapshot->expected)
		opd_unwind_expect(snapshot->pieces);
	trail->count = 0;
	return trail;
}
