/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads DWARF's numbers from memory that is not trusted. */
#ifndef DAEMON_UNWIND_BYTES_H
#define DAEMON_UNWIND_BYTES_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/** A read past the end gives 0, leaves nothing to read and sets @bad. */
struct opd_bytes {
	const unsigned char *at;
	size_t left;
	bool bad;
};

/** Split off the next @size bytes. */
static inline struct opd_bytes opd_bytes_take(struct opd_bytes *in,
					      uint64_t size)
{
	if (size > in->left) {
		*in = (struct opd_bytes){ in->at, .bad = true };
		return *in;
	}
	in->at += size;
	in->left -= size;
	return (struct opd_bytes){ in->at - size, size, in->bad };
}

/** @size is from 1 to 8. */
static inline uint64_t opd_bytes_unsigned(struct opd_bytes *in, size_t size)
{
	struct opd_bytes part = opd_bytes_take(in, size);
	uint64_t value = 0;

	if (!part.bad)
		memcpy(&value, part.at, size);
	return value;
}

static inline uint64_t opd_extend_sign(uint64_t value, size_t bits)
{
	uint64_t sign = UINT64_C(1) << (bits - 1);

	return (value ^ sign) - sign;
}

/** Signed numbers come in two's complement, so that sums may wrap. */
static inline uint64_t opd_bytes_signed(struct opd_bytes *in, size_t size)
{
	return opd_extend_sign(opd_bytes_unsigned(in, size), 8 * size);
}

static inline uint64_t opd_bytes_leb(struct opd_bytes *in, bool is_signed)
{
	uint64_t value = 0;

	for (size_t bits = 7; bits <= 70; bits += 7) {
		uint64_t byte = opd_bytes_unsigned(in, 1);

		value |= (byte & 0x7f) << (bits - 7);
		if (byte < 0x80)
			return is_signed && bits < 64 ?
				       opd_extend_sign(value, bits) :
				       value;
	}
	opd_bytes_take(in, UINT64_MAX);
	return 0;
}

static inline uint64_t opd_bytes_uleb(struct opd_bytes *in)
{
	return opd_bytes_leb(in, false);
}

static inline uint64_t opd_bytes_sleb(struct opd_bytes *in)
{
	return opd_bytes_leb(in, true);
}

/** Split off bytes that are preceded by their number. */
static inline struct opd_bytes opd_bytes_block(struct opd_bytes *in)
{
	return opd_bytes_take(in, opd_bytes_uleb(in));
}

#endif
