/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/format/json_writer.h"

#include <inttypes.h>
#include <json_object.h>
#include <math.h>
#include <string.h>

#include "pp/format/utf8.h"

OP_DEFINE_AUTO(struct json_object, json_object_put)

static void begin_value(struct pp_json *json, const char *key)
{
	if (json->follows)
		fputc(',', json->out);
	json->follows = true;
	if (!json->in_html && (json->depth == 1 || (json->arrays & 1)))
		fprintf(json->out, "\n%*s", (int)json->depth, "");
	if (key)
		fprintf(json->out, "\"%s\":", key);
}

static void begin_container(struct pp_json *json, const char *key, bool array)
{
	begin_value(json, key);
	fputc(array ? '[' : '{', json->out);
	json->arrays = json->arrays << 1 | array;
	json->depth++;
	json->follows = false;
}

void pp_json_object(struct pp_json *json, const char *key)
{
	begin_container(json, key, false);
}

void pp_json_array(struct pp_json *json, const char *key)
{
	begin_container(json, key, true);
}

void pp_json_end(struct pp_json *json)
{
	if (--json->depth == 0 && !json->in_html)
		fputc('\n', json->out);
	fputc(json->arrays & 1 ? ']' : '}', json->out);
	json->arrays >>= 1;
	json->follows = true;
}

/* json-c would pass invalid bytes through, and strict readers refuse them. */
static void write_quoted(const struct pp_json *json, const char *quoted)
{
	for (const char *at; json->in_html && (at = strchr(quoted, '<'));
	     quoted = at + 1) {
		fwrite(quoted, 1, at - quoted, json->out);
		fputs("\\u003c", json->out);
	}
	fputs(quoted, json->out);
}

static bool write_string(const struct pp_json *json, const char *text)
{
	OP_AUTO(free) char *valid = pp_utf8_escape(text, pp_utf8_size);
	OP_AUTO(json_object_put)
	struct json_object *string = valid ? json_object_new_string(valid) :
					     NULL;
	if (!string)
		return false;

	const char *quoted = json_object_to_json_string_ext(
		string, JSON_C_TO_STRING_NOSLASHESCAPE);
	if (quoted)
		write_quoted(json, quoted);
	return quoted;
}

void pp_json_text(struct pp_json *json, const char *key, const char *text)
{
	begin_value(json, key);
	if (!text)
		fputs("null", json->out);
	else if (!write_string(json, text))
		json->failed = true;
}

void pp_json_pair(struct pp_json *json, const char *name, const char *text)
{
	pp_json_text(json, NULL, name);
	fputc(':', json->out);
	json->failed |= !write_string(json, text);
}

void pp_json_number(struct pp_json *json, const char *key, uint64_t number)
{
	begin_value(json, key);
	fprintf(json->out, "%" PRIu64, number);
}

void pp_json_numbers(struct pp_json *json, const char *key,
		     const uint32_t *numbers, size_t count)
{
	begin_value(json, key);
	fputc('[', json->out);
	for (size_t i = 0; i < count; i++)
		fprintf(json->out, i ? ",%" PRIu32 : "%" PRIu32, numbers[i]);
	fputc(']', json->out);
}

void pp_json_number_unless(struct pp_json *json, const char *key,
			   uint64_t number, uint64_t absent)
{
	if (number == absent)
		pp_json_null(json, key);
	else
		pp_json_number(json, key, number);
}

void pp_json_real(struct pp_json *json, const char *key, double number)
{
	begin_value(json, key);
	if (isfinite(number))
		fprintf(json->out, "%.9g", number);
	else
		fputs("null", json->out);
}

void pp_json_address(struct pp_json *json, const char *key, uint64_t address)
{
	begin_value(json, key);
	fprintf(json->out, "\"0x%" PRIx64 "\"", address);
}

void pp_json_bool(struct pp_json *json, const char *key, bool value)
{
	begin_value(json, key);
	fputs(value ? "true" : "false", json->out);
}

void pp_json_null(struct pp_json *json, const char *key)
{
	pp_json_text(json, key, NULL);
}

struct op_error *pp_json_finish(struct pp_json *json)
{
	while (json->depth)
		pp_json_end(json);
	fputc('\n', json->out);
	return json->failed ? op_error_nomem() : NULL;
}
