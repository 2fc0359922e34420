/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/symbols/disassemble.h"

#include <string.h>

#include "pp/symbols/disassemble_worker.h"
#include "pp/symbols/kernel_places.h"
#include "pp/symbols/workers.h"

struct batch {
	const struct pp_disassembler *how;
	struct pp_disassembly *all;
};

struct reader {
	struct pp_disassembly *work;
	struct pp_code *code;
	size_t next_code;
	const char *remedy;
};

static bool begin_code(struct reader *reader, const char *section)
{
	if (reader->next_code == reader->work->codes.count)
		return false;
	reader->code = &reader->work->codes.at[reader->next_code++];
	reader->code->section = *section ? section : NULL;
	return true;
}

static bool apply_to_code(struct pp_code *code, const struct pp_piece *piece,
			  const char *text)
{
	if (piece->kind == PP_PIECE_LABEL) {
		code->label = text;
		return true;
	}
	if (piece->kind == PP_PIECE_REMARKS) {
		code->last_remarks = text;
		return true;
	}

	struct pp_instruction instruction = {
		.place.offset = piece->offset,
		.size = piece->size,
		.place.address = piece->address,
		.text = text,
		.remarks = OP_MOVE(code->last_remarks),
	};
	return op_vec_push(&code->instructions, instruction);
}

static struct op_error *problem_of(const struct reader *reader,
				   const struct pp_piece *piece,
				   const char *text)
{
	return op_error_mark(op_error_new(0, reader->remedy, "%s", text),
			     (int)piece->size);
}

static bool apply(struct reader *reader, const struct pp_piece *piece,
		  const char *text)
{
	struct pp_disassembly *work = reader->work;

	switch (piece->kind) {
	case PP_PIECE_FILE:
		work->file = text;
		return true;
	case PP_PIECE_FORMAT:
		work->format = text;
		work->address_digits = piece->size;
		return true;
	case PP_PIECE_CODE:
		return begin_code(reader, text);
	case PP_PIECE_REMEDY:
		reader->remedy = text;
		return true;
	case PP_PIECE_PROBLEM:
		if (!work->problem)
			work->problem = problem_of(reader, piece, text);
		return true;
	default:
		return reader->code && apply_to_code(reader->code, piece, text);
	}
}

/* False if it is cut or unsound. What came before that stands. */
static bool read_answer(struct pp_disassembly *work, size_t size)
{
	struct reader reader = { .work = work };
	struct pp_piece piece;

	for (size_t at = 0; size - at > sizeof(piece);) {
		const char *text = work->strings + at + sizeof(piece);
		const char *nul = memchr(text, '\0', size - at - sizeof(piece));

		memcpy(&piece, work->strings + at, sizeof(piece));
		if (piece.kind == PP_PIECE_END)
			return true;
		if (!nul || !apply(&reader, &piece, text))
			break;
		at = nul + 1 - work->strings;
	}
	return false;
}

static void work_on(void *context, size_t job, FILE *out)
{
	const struct batch *batch = context;

	pp_disassemble_image(batch->how, &batch->all[job], out);
}

static void take_answer(void *context, size_t job, char *answer, size_t size,
			int fatal_signal)
{
	struct pp_disassembly *work = &((struct batch *)context)->all[job];

	work->strings = answer;
	if (!read_answer(work, size) && !work->problem)
		work->problem =
			op_error_new(0, "check the file with objdump -d", "%s",
				     fatal_signal ? strsignal(fatal_signal) :
						    "its reader stopped short");
	work->problem = op_error_wrap(work->problem, "cannot disassemble %s",
				      work->image->record->path);
}

static int against_offset(const void *key, const void *item)
{
	uint64_t offset = *(const uint64_t *)key;
	const struct pp_instruction *instruction = item;

	if (offset < instruction->place.offset)
		return -1;
	return offset - instruction->place.offset >= instruction->size;
}

struct pp_instruction *pp_code_find(const struct pp_code *code, uint64_t offset)
{
	if (!code->instructions.count)
		return NULL;
	return bsearch(&offset, code->instructions.at, code->instructions.count,
		       sizeof(*code->instructions.at), against_offset);
}

static int by_offset(const void *a, const void *b)
{
	return OP_COMPARE(((const struct pp_instruction *)a)->place.offset,
			  ((const struct pp_instruction *)b)->place.offset);
}

/* A place whose bytes were not read gets an instruction without a text. */
static bool fill_gaps(struct pp_code *code)
{
	OP_AUTO(op_vec_release) OP_VEC(struct pp_instruction) gaps = { 0 };

	op_vec_for_each(at, &code->places) {
		struct pp_instruction gap = { .place = **at, .size = 1 };

		if (!pp_code_find(code, gap.place.offset) &&
		    !op_vec_push(&gaps, gap))
			return false;
	}
	op_vec_for_each(gap, &gaps)
		if (!op_vec_push(&code->instructions, *gap))
			return false;
	if (gaps.count)
		op_vec_sort(&code->instructions, by_offset);
	return true;
}

static struct op_error *list_kernel_files(const struct pp_disassembler *how,
					  struct pp_disassembly *all,
					  size_t count)
{
	OP_AUTO(op_vec_release) OP_VEC(struct pp_image *) images = { 0 };

	for (size_t i = 0; i < count; i++)
		if (!op_vec_push(&images, all[i].image))
			return op_error_nomem();
	return pp_kernel_places_list(images.at, count, how->search, true);
}

struct op_error *pp_disassemble(const struct pp_disassembler *how,
				struct pp_disassembly *all, size_t count)
{
	struct batch batch = { how, all };
	struct pp_jobs jobs = { .count = count,
				.work = work_on,
				.done = take_answer,
				.context = &batch };

	OP_TRY(list_kernel_files(how, all, count));
	OP_TRY(pp_jobs_run(&jobs));
	for (size_t i = 0; i < count; i++)
		op_vec_for_each(code, &all[i].codes)
			if (!fill_gaps(code))
				return op_error_nomem();
	return NULL;
}

void pp_disassembly_release(struct pp_disassembly *disassembly)
{
	op_vec_for_each(code, &disassembly->codes) {
		op_vec_release(&code->places);
		op_vec_release(&code->instructions);
	}
	op_vec_release(&disassembly->codes);
	op_error_free(OP_MOVE(disassembly->problem));
	free(OP_MOVE(disassembly->strings));
}
