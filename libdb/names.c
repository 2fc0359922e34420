/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "libdb/names.h"

#include <string.h>

#include "libutil/map.h"

#define FUNCTION_INLINED 1

/* Neighbours are alike, so most numbers are stored as a step from the last. */
struct last {
	uint64_t address, offset, bias, function, inlined_at, line;
};

struct encoder {
	struct odb_bytes *out;
	struct op_map files; /* their numbers, from 1 */
	struct last last;
};

static void add_text(struct odb_bytes *out, const char *text)
{
	odb_bytes_add(out, text ?: "", strlen(text ?: "") + 1);
}

static void add_step(struct odb_bytes *out, uint64_t *last, uint64_t value)
{
	uint64_t step = value - *last;

	odb_bytes_varint(out, step << 1 ^ -(step >> 63));
	*last = value;
}

static void add_line(struct encoder *encoder, struct odb_line line)
{
	struct odb_bytes *out = encoder->out;
	size_t *number = line.file ? op_map_ensure(&encoder->files, line.file,
						   strlen(line.file),
						   sizeof(*number)) :
				     NULL;

	out->failed |= line.file && !number;
	odb_bytes_varint(out, number ? *number ?: encoder->files.count : 0);
	if (!number)
		return;
	if (!*number) {
		*number = encoder->files.count;
		add_text(out, line.file);
	}
	add_step(out, &encoder->last.line, line.line);
}

static void add_function(struct encoder *encoder,
			 const struct odb_function *function)
{
	struct odb_bytes *out = encoder->out;

	odb_bytes_varint(out, function->inlined ? FUNCTION_INLINED : 0);
	add_step(out, &encoder->last.address, function->address);
	odb_bytes_varint(out, function->size);
	odb_bytes_varint(out, function->namesakes);
	add_line(encoder, function->line);
}

static void add_spot(struct encoder *encoder, const struct odb_spot *spot)
{
	add_step(encoder->out, &encoder->last.function, spot->function);
	add_step(encoder->out, &encoder->last.inlined_at, spot->inlined_at);
	add_line(encoder, spot->line);
}

void odb_names_add(struct odb_bytes *out, const struct odb_names *names)
{
	struct encoder encoder = { .out = out };
	struct last *last = &encoder.last;

	add_text(out, names->alias);
	add_text(out, names->remedy);
	odb_bytes_sized(out, names->generated.at,
			odb_cursor_left(&names->generated));
	odb_bytes_varint(out, names->functions.count);
	op_vec_for_each(function, &names->functions)
		add_text(out, function->name);
	op_vec_for_each(function, &names->functions)
		add_function(&encoder, function);
	odb_bytes_varint(out, names->calls.count);
	op_vec_for_each(call, &names->calls)
		add_spot(&encoder, call);
	odb_bytes_varint(out, names->places.count);
	op_vec_for_each(place, &names->places) {
		odb_bytes_varint(out, place->offset - last->offset);
		last->offset = place->offset;
		add_step(out, &last->bias, place->address - place->offset);
		add_spot(&encoder, &place->spot);
	}
	op_map_release(&encoder.files, free);
}

struct decoder {
	struct odb_cursor *in;
	struct odb_names *names;
	OP_VEC(const char *) files;
	struct last last;
	bool starved;
};

static const char *take_text(struct odb_cursor *in)
{
	size_t left = odb_cursor_left(in);
	const uint8_t *text = in->at,
		      *nul = left ? memchr(text, 0, left) : NULL;

	if (!nul) {
		odb_cursor_fail(in);
		return "";
	}
	in->at = nul + 1;
	return (const char *)text;
}

static const char *take_optional_text(struct odb_cursor *in)
{
	const char *text = take_text(in);

	return *text ? text : NULL;
}

static uint64_t take_step(struct odb_cursor *in, uint64_t *last)
{
	uint64_t step = odb_take_varint(in);

	return *last += step >> 1 ^ -(step & 1);
}

static uint32_t take_index(struct odb_cursor *in, uint64_t *last, size_t most)
{
	if (take_step(in, last) > most)
		odb_cursor_fail(in);
	return *last;
}

static struct odb_line take_line(struct decoder *decoder)
{
	struct odb_cursor *in = decoder->in;
	uint64_t number = odb_take_varint(in);

	if (number == decoder->files.count + 1)
		decoder->starved |=
			!op_vec_push(&decoder->files, take_text(in));
	if (number > decoder->files.count)
		odb_cursor_fail(in);
	if (!number || number > decoder->files.count)
		return (struct odb_line){ 0 };
	return (struct odb_line){ decoder->files.at[number - 1],
				  take_step(in, &decoder->last.line) };
}

static struct odb_spot take_spot(struct decoder *decoder)
{
	struct odb_spot spot;

	spot.function = take_index(decoder->in, &decoder->last.function,
				   decoder->names->functions.count);
	spot.inlined_at = take_index(decoder->in, &decoder->last.inlined_at,
				     decoder->names->calls.count);
	spot.line = take_line(decoder);
	return spot;
}

static bool take_functions(struct decoder *decoder)
{
	struct odb_cursor *in = decoder->in;

	for (uint64_t n = odb_take_varint(in); n && !in->bad; n--)
		if (!op_vec_push(
			    &decoder->names->functions,
			    (struct odb_function){ .name = take_text(in) }))
			return false;
	op_vec_for_each(function, &decoder->names->functions) {
		function->inlined = odb_take_varint(in) & FUNCTION_INLINED;
		function->address = take_step(in, &decoder->last.address);
		function->size = odb_take_varint(in);
		function->namesakes = odb_take_varint(in);
		function->line = take_line(decoder);
	}
	return true;
}

static bool take_calls(struct decoder *decoder)
{
	struct odb_cursor *in = decoder->in;

	for (uint64_t n = odb_take_varint(in); n && !in->bad; n--) {
		struct odb_spot call = take_spot(decoder);

		if (!op_vec_push(&decoder->names->calls, call))
			return false;
	}
	return true;
}

static bool take_places(struct decoder *decoder)
{
	struct odb_cursor *in = decoder->in;
	struct last *last = &decoder->last;

	for (uint64_t n = odb_take_varint(in); n && !in->bad; n--) {
		struct odb_place place = { .offset = last->offset +
						     odb_take_varint(in) };

		if (decoder->names->places.count &&
		    place.offset <= last->offset)
			odb_cursor_fail(in);
		last->offset = place.offset;
		place.address = place.offset + take_step(in, &last->bias);
		place.spot = take_spot(decoder);
		if (!op_vec_push(&decoder->names->places, place))
			return false;
	}
	return true;
}

bool odb_names_take(struct odb_cursor *in, struct odb_names *names)
{
	struct decoder decoder = { .in = in, .names = names };

	names->alias = take_optional_text(in);
	names->remedy = take_optional_text(in);
	names->generated = odb_take_sized(in);

	bool taken = take_functions(&decoder) && take_calls(&decoder) &&
		     take_places(&decoder);
	op_vec_release(&decoder.files);
	return taken && !decoder.starved;
}

void odb_names_release(struct odb_names *names)
{
	op_vec_release(&names->functions);
	op_vec_release(&names->calls);
	op_vec_release(&names->places);
}
