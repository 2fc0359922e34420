/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/symbols/answer.h"

#include <string.h>

#define NUMBERS_MAX 3

enum kind {
	ANSWER_REMEDY, /* of the warning that follows */
	ANSWER_WARNING, /* its code */
	ANSWER_FILE,
	ANSWER_SYMBOL, /* address, size, namesakes; the name */
	ANSWER_INLINED, /* the last symbol is */
	ANSWER_PART_NAME, /* of the part that follows */
	ANSWER_PART,
	ANSWER_RUN, /* how many next places, their symbol, address less offset
		     */
	ANSWER_DEBUG_FILE,
	ANSWER_IMAGE_REMEDY,
	/* An index, a line; the file, unless it is that of the last location.
	 */
	ANSWER_SYMBOL_LOCATION,
	ANSWER_PLACE_LOCATION,
	ANSWER_INLINING_LOCATION,
	ANSWER_INLINING, /* its symbol and inlined_at */
	ANSWER_INLINED_AT, /* a place's index, and its inlined_at */
	ANSWER_END,
	ANSWER_KINDS
};

/* Written as a byte each of kind and count, the numbers, the text and a NUL. */
struct record {
	uint8_t kind, count;
	uint64_t numbers[NUMBERS_MAX];
	const char *text;
};

static void put(FILE *out, struct record record)
{
	putc(record.kind, out);
	putc(record.count, out);
	fwrite(record.numbers, sizeof(uint64_t), record.count, out);
	fputs(record.text ? record.text : "", out);
	putc('\0', out);
}

static void put_text(FILE *out, enum kind kind, const char *text)
{
	if (text)
		put(out, (struct record){ .kind = kind, .text = text });
}

static void put_warning(void *out, const struct op_error *warning)
{
	put_text(out, ANSWER_REMEDY, warning->remedy);
	put(out,
	    (struct record){
		    ANSWER_WARNING, 1, { warning->code }, warning->cause });
}

struct op_warnings pp_answer_warnings(FILE *out)
{
	return (struct op_warnings){ put_warning, out };
}

static uint64_t bias(const struct pp_place *place)
{
	return place->address - place->offset;
}

/* Write the first of @count places and those like it; returns how many. */
static size_t put_run(FILE *out, const struct pp_place *at, size_t count)
{
	size_t n = 1;

	while (n < count && at[n].symbol == at->symbol &&
	       bias(&at[n]) == bias(at))
		n++;
	put(out, (struct record){
			 ANSWER_RUN, 3, { n, at->symbol, bias(at) }, NULL });
	return n;
}

static void put_symbol(FILE *out, const struct pp_symbol *symbol)
{
	struct record record = { ANSWER_SYMBOL,
				 3,
				 { symbol->address, symbol->size,
				   symbol->namesakes },
				 symbol->name };

	put(out, record);
	if (symbol->inlined)
		put_text(out, ANSWER_INLINED, "");
}

static void put_location(FILE *out, enum kind kind, size_t index,
			 const struct pp_location *location, const char **last)
{
	if (!location->file)
		return;
	put(out,
	    (struct record){ kind,
			     2,
			     { index, location->line },
			     location->file == *last ? NULL : location->file });
	*last = location->file;
}

static void put_locations(FILE *out, const struct pp_image *image)
{
	const char *last = NULL;

	for (size_t i = 0; i < image->symbols.count; i++)
		put_location(out, ANSWER_SYMBOL_LOCATION, i,
			     &image->symbols.at[i].location, &last);
	for (size_t i = 0; i < image->places.count; i++)
		put_location(out, ANSWER_PLACE_LOCATION, i,
			     &image->places.at[i].location, &last);
	for (size_t i = 0; i < image->inlinings.count; i++)
		put_location(out, ANSWER_INLINING_LOCATION, i,
			     &image->inlinings.at[i].location, &last);
}

static void put_inlinings(FILE *out, const struct pp_image *image)
{
	op_vec_for_each(call, &image->inlinings)
		put(out, (struct record){ ANSWER_INLINING,
					  2,
					  { call->symbol, call->inlined_at },
					  NULL });
	for (size_t i = 0; i < image->places.count; i++) {
		uint32_t at = image->places.at[i].inlined_at;

		if (at)
			put(out,
			    (struct record){
				    ANSWER_INLINED_AT, 2, { i, at }, NULL });
	}
}

void pp_answer_write(FILE *out, const struct pp_image *image)
{
	put_text(out, ANSWER_FILE, image->file);
	put_text(out, ANSWER_DEBUG_FILE, image->debug_file);
	op_vec_for_each(part, &image->parts) {
		put_text(out, ANSWER_PART_NAME, part->name);
		put_text(out, ANSWER_PART, part->path);
	}
	put_text(out, ANSWER_IMAGE_REMEDY, image->remedy);
	for (size_t i = PP_NO_SYMBOL + 1; i < image->symbols.count; i++)
		put_symbol(out, &image->symbols.at[i]);
	for (size_t i = 0; i < image->places.count;)
		i += put_run(out, image->places.at + i,
			     image->places.count - i);
	put_inlinings(out, image);
	put_locations(out, image);
	put_text(out, ANSWER_END, "");
}

struct reader {
	const char *at, *end;
	struct pp_image *image;
	const struct op_warnings *warnings;
	const char *remedy, *part_name;
	const char *source; /* the file of the last location */
	size_t next_place;
	bool ended;
};

static bool take(struct reader *reader, struct record *ret)
{
	if (reader->end - reader->at < 2)
		return false;
	*ret = (struct record){ .kind = reader->at[0], .count = reader->at[1] };

	const char *numbers = reader->at + 2;
	size_t size = ret->count * sizeof(uint64_t);
	if (ret->kind >= ANSWER_KINDS || ret->count > NUMBERS_MAX ||
	    size >= (size_t)(reader->end - numbers))
		return false;
	memcpy(ret->numbers, numbers, size);
	ret->text = numbers + size;

	const char *nul = memchr(ret->text, '\0', reader->end - ret->text);
	if (nul)
		reader->at = nul + 1;
	return nul;
}

static bool read_remedy(struct reader *reader, const struct record *record)
{
	reader->remedy = record->text;
	return true;
}

static bool read_warning(struct reader *reader, const struct record *record)
{
	const struct op_error warning = { (int)record->numbers[0],
					  (char *)record->text,
					  (char *)OP_MOVE(reader->remedy) };

	if (reader->warnings)
		reader->warnings->receive(reader->warnings->context, &warning);
	return true;
}

static bool read_file(struct reader *reader, const struct record *record)
{
	reader->image->file = record->text;
	return true;
}

static bool read_symbol(struct reader *reader, const struct record *record)
{
	struct pp_symbol symbol = { .name = record->text,
				    .address = record->numbers[0],
				    .size = record->numbers[1],
				    .namesakes = record->numbers[2] };

	return op_vec_push(&reader->image->symbols, symbol);
}

static bool read_inlined(struct reader *reader, const struct record *record)
{
	(void)record;
	reader->image->symbols.at[reader->image->symbols.count - 1].inlined =
		true;
	return true;
}

static bool read_part_name(struct reader *reader, const struct record *record)
{
	reader->part_name = record->text;
	return true;
}

static bool read_part(struct reader *reader, const struct record *record)
{
	struct pp_part part = { record->text, OP_MOVE(reader->part_name) };

	return part.name && op_vec_push(&reader->image->parts, part);
}

static bool read_run(struct reader *reader, const struct record *record)
{
	struct pp_image *image = reader->image;
	uint64_t count = record->numbers[0], symbol = record->numbers[1];

	if (count > image->places.count - reader->next_place ||
	    symbol >= image->symbols.count)
		return false;
	for (; count; count--) {
		struct pp_place *place =
			&image->places.at[reader->next_place++];

		place->symbol = symbol;
		place->address = place->offset + record->numbers[2];
	}
	return true;
}

static bool read_debug_file(struct reader *reader, const struct record *record)
{
	reader->image->debug_file = record->text;
	return true;
}

static bool read_image_remedy(struct reader *reader,
			      const struct record *record)
{
	reader->image->remedy = record->text;
	return true;
}

/* NULL if @image has no such thing. */
static struct pp_location *location_in(struct pp_image *image, enum kind kind,
				       uint64_t index)
{
	if (kind == ANSWER_PLACE_LOCATION && index < image->places.count)
		return &image->places.at[index].location;
	if (kind == ANSWER_SYMBOL_LOCATION && index < image->symbols.count)
		return &image->symbols.at[index].location;
	if (kind == ANSWER_INLINING_LOCATION && index < image->inlinings.count)
		return &image->inlinings.at[index].location;
	return NULL;
}

static bool read_location(struct reader *reader, const struct record *record)
{
	struct pp_location *location =
		location_in(reader->image, record->kind, record->numbers[0]);

	if (record->text[0])
		reader->source = record->text;
	if (location)
		*location = (struct pp_location){ reader->source,
						  record->numbers[1] };
	return location;
}

static bool read_inlining(struct reader *reader, const struct record *record)
{
	struct pp_image *image = reader->image;
	struct pp_inlining call = { .symbol = record->numbers[0],
				    .inlined_at = record->numbers[1] };

	return call.symbol < image->symbols.count &&
	       call.inlined_at <= image->inlinings.count &&
	       op_vec_push(&image->inlinings, call);
}

static bool read_inlined_at(struct reader *reader, const struct record *record)
{
	struct pp_image *image = reader->image;

	if (record->numbers[0] >= image->places.count ||
	    record->numbers[1] > image->inlinings.count)
		return false;
	image->places.at[record->numbers[0]].inlined_at = record->numbers[1];
	return true;
}

static bool read_end(struct reader *reader, const struct record *record)
{
	(void)record;
	reader->ended = true;
	return true;
}

static bool (*const readers[ANSWER_KINDS])(struct reader *,
					   const struct record *) = {
	[ANSWER_REMEDY] = read_remedy,
	[ANSWER_WARNING] = read_warning,
	[ANSWER_FILE] = read_file,
	[ANSWER_SYMBOL] = read_symbol,
	[ANSWER_INLINED] = read_inlined,
	[ANSWER_PART_NAME] = read_part_name,
	[ANSWER_PART] = read_part,
	[ANSWER_RUN] = read_run,
	[ANSWER_DEBUG_FILE] = read_debug_file,
	[ANSWER_IMAGE_REMEDY] = read_image_remedy,
	[ANSWER_SYMBOL_LOCATION] = read_location,
	[ANSWER_PLACE_LOCATION] = read_location,
	[ANSWER_INLINING_LOCATION] = read_location,
	[ANSWER_INLINING] = read_inlining,
	[ANSWER_INLINED_AT] = read_inlined_at,
	[ANSWER_END] = read_end,
};

struct op_error *pp_answer_read(struct pp_image *image, size_t size,
				const struct op_warnings *warnings)
{
	struct reader reader = { .at = image->strings,
				 .end = image->strings + size,
				 .image = image,
				 .warnings = warnings };
	struct record record;

	while (take(&reader, &record) && readers[record.kind](&reader, &record))
		if (reader.ended)
			return NULL;
	op_vec_for_each(place, &image->places) {
		place->symbol = PP_NO_SYMBOL;
		place->inlined_at = 0;
	}
	return op_error_new(0, NULL, "its reader stopped short");
}
