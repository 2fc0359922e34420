/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "daemon/jit/parse.h"

#include <ctype.h>
#include <string.h>

/*
 * A jitdump has a header: magic, version, its size (4 bytes each), and flags at
 * byte 32. Each record has a type and its size (4 each), and a time (8).
 */
#define DUMP_MAGIC 0x4a695444
#define DUMP_HEADER_SIZE 40
#define DUMP_OWN_CLOCK 1
#define RECORD_HEAD_SIZE 16
/* Then pid, tid (4 each), vma, address, size, index (8 each), name, code. */
#define RECORD_LOAD 0
#define LOAD_SIZE 56
/* Then pid, tid, vma, old address, new address, size, index. */
#define RECORD_MOVE 1
#define MOVE_SIZE 64

static void report(const struct opd_jit_parser *parser, struct odb_code code,
		   uint64_t time_ns)
{
	code.name_size = OP_MIN(code.name_size, OPD_JIT_NAME_MAX);
	if (code.address && code.size && code.size <= UINT64_MAX - code.address)
		parser->found(parser->context, &code,
			      parser->untimed ? 0 : time_ns);
}

static bool skip_blanks(struct odb_cursor *in)
{
	const uint8_t *start = in->at;

	while (in->at < in->end && isblank(*in->at))
		in->at++;
	return in->at > start;
}

/* A hexadecimal number, which Java begins with 0x, and the blanks after it. */
static bool take_number(struct odb_cursor *in, uint64_t *ret)
{
	if (odb_cursor_left(in) > 2 && memcmp(in->at, "0x", 2) == 0)
		in->at += 2;

	const uint8_t *start = in->at;
	for (*ret = 0; in->at < in->end && isxdigit(*in->at); in->at++) {
		if (*ret >> 60)
			return false;
		*ret = *ret << 4 |
		       (isdigit(*in->at) ? *in->at - '0' :
					   tolower(*in->at) - 'a' + 10);
	}
	return in->at > start && skip_blanks(in);
}

static void parse_line(const struct opd_jit_parser *parser,
		       struct odb_cursor line)
{
	struct odb_code code = { .kind = ODB_CODE_LISTED };

	skip_blanks(&line);
	while (line.at < line.end && isspace(line.end[-1]))
		line.end--;
	if (!take_number(&line, &code.address) ||
	    !take_number(&line, &code.size))
		return;
	code.name = (const char *)line.at;
	code.name_size = strnlen(code.name, odb_cursor_left(&line));
	report(parser, code, 0);
}

uint64_t opd_parse_perf_map(struct opd_jit_parser *parser, struct odb_cursor in)
{
	const uint8_t *at = in.at, *end;

	while (at < in.end && (end = memchr(at, '\n', in.end - at))) {
		parse_line(parser, odb_cursor_of(at, end - at));
		at = end + 1;
	}
	parser->broken |= in.end - at >= OPD_JIT_WINDOW;
	return at - in.at;
}

static uint64_t parse_header(struct opd_jit_parser *parser, const uint8_t *at)
{
	uint64_t version = odb_load(at + 4, 4), size = odb_load(at + 8, 4);

	parser->begun = true;
	parser->untimed = odb_load(at + 32, 8) & DUMP_OWN_CLOCK;
	parser->broken = odb_load(at, 4) != DUMP_MAGIC || version < 1 ||
			 version > 2 || size < DUMP_HEADER_SIZE;
	return size;
}

static void parse_load(struct opd_jit_parser *parser, const uint8_t *at,
		       size_t size)
{
	struct odb_code code = { .kind = ODB_CODE_LOADED,
				 .address = odb_load(at + 32, 8),
				 .size = odb_load(at + 40, 8),
				 .index = odb_load(at + 48, 8),
				 .name = (const char *)at + LOAD_SIZE };

	code.name_size = strnlen(code.name, size - LOAD_SIZE);
	report(parser, code, odb_load(at + 8, 8));
}

static void parse_move(struct opd_jit_parser *parser, const uint8_t *at)
{
	struct odb_code code = { .kind = ODB_CODE_LEFT,
				 .address = odb_load(at + 32, 8),
				 .size = odb_load(at + 48, 8),
				 .index = odb_load(at + 56, 8) };

	report(parser, code, odb_load(at + 8, 8));
	code.kind = ODB_CODE_ARRIVED;
	code.address = odb_load(at + 40, 8);
	report(parser, code, odb_load(at + 8, 8));
}

/* The size of the record @at, of which @left bytes are here; 0 to wait. */
static uint64_t parse_record(struct opd_jit_parser *parser, const uint8_t *at,
			     size_t left)
{
	uint64_t type = odb_load(at, 4), size = odb_load(at + 4, 4);
	size_t least = type == RECORD_LOAD ? LOAD_SIZE + 1 :
		       type == RECORD_MOVE ? MOVE_SIZE :
					     RECORD_HEAD_SIZE;
	size_t needed = OP_MIN(size, LOAD_SIZE + OPD_JIT_NAME_MAX);

	/* A file that is written through a mapping has zeros yet to fill. */
	parser->broken = size && size < least;
	if (size < least || left < needed)
		return 0;
	if (type == RECORD_LOAD)
		parse_load(parser, at, needed);
	else if (type == RECORD_MOVE)
		parse_move(parser, at);
	return size;
}

uint64_t opd_parse_jitdump(struct opd_jit_parser *parser, struct odb_cursor in)
{
	uint64_t size = odb_cursor_left(&in), done = 0;

	if (!parser->begun) {
		if (size < DUMP_HEADER_SIZE)
			return 0;
		done = parse_header(parser, in.at);
	}
	while (!parser->broken && done + RECORD_HEAD_SIZE <= size) {
		uint64_t step = parse_record(parser, in.at + done, size - done);

		if (!step)
			break;
		done += step;
	}
	return done;
}
