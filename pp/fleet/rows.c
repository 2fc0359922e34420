/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/fleet/rows.h"

#include <time.h>

#define DAY_S 86400

static const struct type {
	const char *name;
	size_t size; /* of a plain number */
} types[] = {
	[PP_NUMBER] = { "UInt64", 8 },
	[PP_BYTE] = { "UInt8", 1 },
	[PP_DAY] = { "Date", 2 },
	[PP_TEXT] = { "String", 0 },
	[PP_NUMBERS] = { "Array(UInt64)", 0 },
	[PP_TEXTS] = { "Array(String)", 0 },
};

static void add_fixed(struct odb_bytes *out, size_t size, uint64_t number)
{
	number = htole64(number);
	odb_bytes_add(out, &number, size);
}

void pp_add_number(struct odb_bytes *out, uint64_t number)
{
	add_fixed(out, sizeof(number), number);
}

char *pp_take_copy(struct odb_cursor *in)
{
	struct odb_cursor sized = odb_take_sized(in);

	return strndup(in->bad ? "" : (const char *)sized.at,
		       odb_cursor_left(&sized));
}

static void add_field(struct odb_bytes *out, enum pp_type type, const void *at)
{
	if (types[type].size) {
		add_fixed(out, types[type].size, *(const uint64_t *)at);
	} else if (type == PP_TEXT) {
		const char *text = *(const char *const *)at ?: "";

		odb_bytes_sized(out, text, strlen(text));
	} else {
		const struct pp_array *array = at;

		odb_bytes_varint(out, array->count);
		odb_bytes_add(out, array->bytes.at,
			      odb_cursor_left(&array->bytes));
	}
}

void pp_row_add(struct odb_bytes *out, const struct pp_field *fields,
		const void *record)
{
	for (const struct pp_field *field = fields; field->name; field++)
		add_field(out, field->type,
			  (const char *)record + field->offset);
}

/* False, and @in is bad, if it has no @count items of @size. */
static bool skip(struct odb_cursor *in, uint64_t count, size_t size)
{
	if (count > odb_cursor_left(in) / size)
		odb_cursor_fail(in);
	else
		in->at += count * size;
	return !in->bad;
}

static const char *take_text(struct odb_cursor *in)
{
	struct odb_cursor sized = odb_take_sized(in);
	if (in->bad)
		return "";

	size_t size = odb_cursor_left(&sized);
	char *text = memmove((char *)sized.at - 1, sized.at, size);
	text[size] = '\0';
	return text;
}

static struct pp_array take_array(struct odb_cursor *in, enum pp_type type)
{
	uint64_t count = odb_take_varint(in);
	const uint8_t *first = in->at;

	if (type == PP_NUMBERS)
		skip(in, count, sizeof(uint64_t));
	else
		for (uint64_t i = 0; i < count && !in->bad; i++)
			odb_take_sized(in);
	return (struct pp_array){ in->bad ? 0 : count,
				  odb_cursor_of(first, in->at - first) };
}

bool pp_row_take(struct odb_cursor *in, const struct pp_field *fields,
		 void *record)
{
	if (!odb_cursor_left(in))
		return false;
	for (const struct pp_field *field = fields; field->name; field++) {
		void *at = (char *)record + field->offset;
		size_t size = types[field->type].size;

		if (size)
			*(uint64_t *)at =
				skip(in, 1, size) ?
					odb_load(in->at - size, size) :
					0;
		else if (field->type == PP_TEXT)
			*(const char **)at = take_text(in);
		else
			*(struct pp_array *)at = take_array(in, field->type);
	}
	return !in->bad;
}

char *pp_fields_text(const struct pp_field *fields, bool typed)
{
	OP_AUTO(free) char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);
	if (!out)
		return NULL;

	for (const struct pp_field *field = fields; field->name; field++)
		fprintf(out, "%s%s%s%s", field == fields ? "" : ", ",
			field->name, typed ? " " : "",
			typed ? types[field->type].name : "");
	return fclose(out) == 0 ? OP_MOVE(text) : NULL;
}

struct pp_day_text pp_day_text(uint64_t day)
{
	time_t time = (time_t)OP_MIN(day, UINT16_MAX) * DAY_S;
	struct pp_day_text text;
	struct tm fields;

	strftime(text.at, sizeof(text.at), "%F", gmtime_r(&time, &fields));
	return text;
}
