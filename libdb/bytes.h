/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Writing and reading bytes and varints. A failure sticks: check once. */
#ifndef LIBDB_BYTES_H
#define LIBDB_BYTES_H

#include <stdbool.h>
#include <stdint.h>

#include "libutil/macros.h"

/** A growing buffer. All zero is the empty one. */
struct odb_bytes {
	uint8_t *at;
	size_t count, room;
	bool failed; /* for lack of memory, something is missing */
};

void odb_bytes_add(struct odb_bytes *out, const void *data, size_t size);
void odb_bytes_varint(struct odb_bytes *out, uint64_t value);

/** Add @size as a varint, and then the data. */
void odb_bytes_sized(struct odb_bytes *out, const void *data, size_t size);

/** Add all of @part in that way, and its failure with it. */
void odb_bytes_nest(struct odb_bytes *out, const struct odb_bytes *part);

/** False after a failure, which is undone: @out goes back to @mark bytes. */
OP_MUST_CHECK bool odb_bytes_settle(struct odb_bytes *out, size_t mark);

void odb_bytes_release(struct odb_bytes *bytes);
OP_DEFINE_AUTO_VALUE(struct odb_bytes, odb_bytes_release)

/** Bytes that are yet to be read. Once it is bad, it is also empty. */
struct odb_cursor {
	const uint8_t *at, *end;
	bool bad;
};

static inline struct odb_cursor odb_cursor_of(const void *data, size_t size)
{
	const uint8_t *at = data;

	return (struct odb_cursor){ .at = at, .end = size ? at + size : at };
}

static inline size_t odb_cursor_left(const struct odb_cursor *in)
{
	return in->end - in->at;
}

static inline void odb_cursor_fail(struct odb_cursor *in)
{
	in->at = in->end;
	in->bad = true;
}

/** As odb_take_varint(), which calls it for all but the commonest. */
uint64_t odb_take_long_varint(struct odb_cursor *in);

/** The next varint; 0 on failure. */
static inline uint64_t odb_take_varint(struct odb_cursor *in)
{
	const uint8_t *at = in->at;

	if (odb_cursor_left(in) < 2 || at[0] & at[1] & 0x80)
		return odb_take_long_varint(in);

	/* One byte or two, with no branch to mispredict. */
	unsigned int more = at[0] >> 7;
	in->at += 1 + more;
	return (at[0] & 0x7fU) | (at[1] * more) << 7;
}

/** What odb_bytes_sized() wrote; on failure, bad like @in. */
static inline struct odb_cursor odb_take_sized(struct odb_cursor *in)
{
	uint64_t size = odb_take_varint(in);

	if (in->bad || size > odb_cursor_left(in)) {
		odb_cursor_fail(in);
		return *in;
	}
	in->at += size;
	return odb_cursor_of(in->at - size, size);
}

/** The little-endian number in the @size bytes at @at. */
uint64_t odb_load(const uint8_t *at, size_t size);
void odb_store(uint8_t *at, size_t size, uint64_t value);

#endif
