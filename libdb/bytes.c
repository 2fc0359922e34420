/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "libdb/bytes.h"

#include <string.h>

#include "libutil/vec.h"

void odb_bytes_add(struct odb_bytes *out, const void *data, size_t size)
{
	if (!size)
		return;
	if (!op_vec_reserve(out, out->count + size)) {
		out->failed = true;
		return;
	}
	memcpy(out->at + out->count, data, size);
	out->count += size;
}

void odb_bytes_varint(struct odb_bytes *out, uint64_t value)
{
	uint8_t coded[10];
	size_t size = 0;

	for (; value > 0x7f; value >>= 7)
		coded[size++] = (uint8_t)value | 0x80;
	coded[size++] = (uint8_t)value;
	odb_bytes_add(out, coded, size);
}

void odb_bytes_sized(struct odb_bytes *out, const void *data, size_t size)
{
	odb_bytes_varint(out, size);
	odb_bytes_add(out, data, size);
}

void odb_bytes_nest(struct odb_bytes *out, const struct odb_bytes *part)
{
	odb_bytes_sized(out, part->at, part->count);
	out->failed |= part->failed;
}

bool odb_bytes_settle(struct odb_bytes *out, size_t mark)
{
	if (!out->failed)
		return true;
	out->count = mark;
	out->failed = false;
	return false;
}

void odb_bytes_release(struct odb_bytes *bytes)
{
	op_vec_release(bytes);
	bytes->failed = false;
}

uint64_t odb_take_long_varint(struct odb_cursor *in)
{
	uint64_t value = 0;

	for (unsigned int shift = 0; in->at != in->end; shift += 7) {
		uint8_t byte = *in->at++;

		if (shift == 63 && byte > 1)
			break;
		value |= (uint64_t)(byte & 0x7f) << shift;
		if (byte <= 0x7f)
			return value;
	}
	odb_cursor_fail(in);
	return 0;
}

uint64_t odb_load(const uint8_t *at, size_t size)
{
	uint64_t value = 0;

	while (size--)
		value = value << 8 | at[size];
	return value;
}

void odb_store(uint8_t *at, size_t size, uint64_t value)
{
	for (size_t i = 0; i < size; i++, value >>= 8)
		at[i] = (uint8_t)value;
}
