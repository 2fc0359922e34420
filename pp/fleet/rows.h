/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Structs as rows in ClickHouse's format RowBinary, by a table of columns. */
#ifndef PP_FLEET_ROWS_H
#define PP_FLEET_ROWS_H

#include <endian.h>
#include <string.h>

#include "libdb/bytes.h"

enum pp_type {
	/* The field is a uint64_t: */
	PP_NUMBER,
	PP_BYTE,
	PP_DAY, /* since the epoch */
	/* A const char *, for which NULL is written as empty: */
	PP_TEXT,
	/* A struct pp_array: */
	PP_NUMBERS,
	PP_TEXTS,
};

/** Items as a row has them: numbers of 8 bytes, or sized texts. */
struct pp_array {
	size_t count;
	struct odb_cursor bytes;
};

/** A table of these ends with one that has no name. */
struct pp_field {
	const char *name; /* or in a query, an expression */
	enum pp_type type;
	size_t offset;
};

static inline uint64_t pp_array_at(const struct pp_array *array, size_t index)
{
	uint64_t number;

	memcpy(&number, array->bytes.at + index * sizeof(number),
	       sizeof(number));
	return le64toh(number);
}

/** The numbers that pp_add_number() has put in @bytes, while that is unchanged.
 */
static inline struct pp_array pp_numbers_of(const struct odb_bytes *bytes)
{
	return (struct pp_array){ bytes->count / sizeof(uint64_t),
				  odb_cursor_of(bytes->at, bytes->count) };
}

void pp_add_number(struct odb_bytes *out, uint64_t number);

/** Take a sized text, to be freed; NULL without memory. */
char *pp_take_copy(struct odb_cursor *in);

void pp_row_add(struct odb_bytes *out, const struct pp_field *fields,
		const void *record);

/**
 * Fill in @record, which then points into the bytes of @in. Those must be
 * writable, and can be read only once: each text is moved to make room for its
 * NUL. False at the end, and if @in is bad.
 */
bool pp_row_take(struct odb_cursor *in, const struct pp_field *fields,
		 void *record);

/** "a, b", or with @typed, "a UInt64, b String". To be freed; or NULL. */
char *pp_fields_text(const struct pp_field *fields, bool typed);

struct pp_day_text {
	char at[sizeof("2026-03-01")];
};

/** As a statement needs it, in quotes. A number could be taken for seconds. */
struct pp_day_text pp_day_text(uint64_t day);

#endif
