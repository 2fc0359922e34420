/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Writes one JSON document a value at a time, so that memory does not grow with
 * it. Each item of an array begins a line.
 *
 * @key names the value inside an object, and is NULL elsewhere. It is written
 * as it is: no key is a user's text.
 */
#ifndef PP_FORMAT_JSON_WRITER_H
#define PP_FORMAT_JSON_WRITER_H

#include <stdbool.h>
#include <stdint.h>

#include "libutil/error.h"

/** Start with { .out = FILE }, and end with pp_json_finish(). */
struct pp_json {
	FILE *out;
	bool in_html; /* one line, without a '<' that could end its element */
	unsigned int depth; /* at most 64 */
	uint64_t arrays; /* a bit for each open container, innermost lowest */
	bool follows; /* the next value has one before it */
	bool failed;
};

/** Open a container, which pp_json_end() closes. */
void pp_json_object(struct pp_json *json, const char *key);
void pp_json_array(struct pp_json *json, const char *key);
void pp_json_end(struct pp_json *json);

/** NULL is null. A byte that is not valid UTF-8 becomes the text \xNN. */
void pp_json_text(struct pp_json *json, const char *key, const char *text);
/** A member of an inner object, whose @name may be a user's text. */
void pp_json_pair(struct pp_json *json, const char *name, const char *text);
void pp_json_number(struct pp_json *json, const char *key, uint64_t number);
/** An array, on one line. */
void pp_json_numbers(struct pp_json *json, const char *key,
		     const uint32_t *numbers, size_t count);
/** Null if @number is @absent. */
void pp_json_number_unless(struct pp_json *json, const char *key,
			   uint64_t number, uint64_t absent);
/** With up to nine significant digits; null if it is not finite. */
void pp_json_real(struct pp_json *json, const char *key, double number);
/** As the string "0x...", since many readers keep only 53 bits of a number. */
void pp_json_address(struct pp_json *json, const char *key, uint64_t address);
void pp_json_bool(struct pp_json *json, const char *key, bool value);
void pp_json_null(struct pp_json *json, const char *key);

/** Close what is still open. The caller looks for write errors. */
OP_MUST_CHECK struct op_error *pp_json_finish(struct pp_json *json);

#endif
