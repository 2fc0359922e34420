/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/annotate/assembly_model.h"

#include <string.h>

#include "pp/symbols/naming.h"

static int by_offset(const void *a, const void *b)
{
	return OP_COMPARE((*(const struct pp_place *const *)a)->offset,
			  (*(const struct pp_place *const *)b)->offset);
}

static bool add_code(struct pp_disassembly *work, const struct pp_row *row)
{
	if (!op_vec_push(&work->codes,
			 (struct pp_code){ .symbol = row->symbol }))
		return false;

	struct pp_code *code = &work->codes.at[work->codes.count - 1];
	op_vec_for_each(detail, &row->children)
		if (!op_vec_push(&code->places, detail->place))
			return false;
	op_vec_sort(&code->places, by_offset);
	return true;
}

/* The work on @image, which is new if there was none. NULL without memory. */
static struct pp_disassembly *work_on(struct pp_assembly *assembly,
				      struct pp_image *image)
{
	op_vec_for_each(work, &assembly->images)
		if (work->image == image)
			return work;
	if (!op_vec_push(&assembly->images,
			 (struct pp_disassembly){ .image = image }))
		return NULL;
	return &assembly->images.at[assembly->images.count - 1];
}

static bool add_instructions(struct pp_row *row, const struct pp_code *code)
{
	op_vec_for_each(instruction, &code->instructions) {
		struct pp_row child = { .application = row->application,
					.image = row->image,
					.symbol = row->symbol,
					.place = &instruction->place,
					.instruction = instruction->text };

		if (!op_vec_push(&row->children, child))
			return false;
	}
	return true;
}

/* Two places share an instruction where the kernel has patched its code. */
static bool add_row(struct pp_rows *rows, const struct pp_row *symbol,
		    const struct pp_code *code)
{
	if (!op_vec_push(rows,
			 (struct pp_row){ .application = symbol->application,
					  .image = symbol->image,
					  .symbol = symbol->symbol }))
		return false;

	struct pp_row *row = &rows->at[rows->count - 1];
	if (!add_instructions(row, code))
		return false;
	op_vec_for_each(detail, &symbol->children) {
		size_t i = pp_code_find(code, detail->place->offset) -
			   code->instructions.at;

		if (i >= row->children.count ||
		    !pp_annotation_add(&row->children.at[i].cells,
				       &detail->cells))
			return false;
	}
	return pp_annotation_add(&row->cells, &symbol->cells);
}

static bool add_rows(struct pp_rows *rows, const struct pp_rows *symbols,
		     const struct pp_disassembly *work)
{
	const struct pp_row *symbol = symbols->at;

	op_vec_for_each(code, &work->codes) {
		while (symbol->symbol != code->symbol)
			symbol++;
		if (!add_row(rows, symbol, code))
			return false;
	}
	return true;
}

static int by_path(const void *left, const void *right)
{
	const struct pp_image *a = ((const struct pp_disassembly *)left)->image;
	const struct pp_image *b =
		((const struct pp_disassembly *)right)->image;

	return strcmp(a->record->path, b->record->path) ?:
		       OP_COMPARE(a->index, b->index);
}

struct op_error *pp_assembly_build(struct pp_assembly *assembly,
				   const struct pp_annotation *annotation,
				   const struct pp_disassembler *how)
{
	op_vec_for_each(row, &annotation->symbols) {
		if (!pp_annotation_reaches(annotation, &row->cells))
			continue;

		struct pp_disassembly *work = work_on(assembly, row->image);
		if (!work || !add_code(work, row))
			return op_error_nomem();
	}
	if (assembly->images.count &&
	    assembly->images.at[0].image->record->classic)
		op_vec_sort(&assembly->images, by_path);
	OP_TRY(pp_disassemble(how, assembly->images.at,
			      assembly->images.count));
	op_vec_for_each(work, &assembly->images)
		if (!add_rows(&assembly->rows, &annotation->symbols, work))
			return op_error_nomem();
	return NULL;
}

/* A twin of the image, whose places are the instructions. */
static bool add_located(struct pp_assembly *assembly,
			const struct pp_disassembly *work)
{
	if (!op_vec_push(&assembly->located, pp_image_twin(work->image)))
		return false;

	struct pp_image *image =
		&assembly->located.at[assembly->located.count - 1];
	op_vec_for_each(code, &work->codes)
		op_vec_for_each(instruction, &code->instructions)
			if (work->file &&
			    !pp_image_want(image, instruction->place.offset))
				return false;
	return true;
}

static void copy_locations(const struct pp_disassembly *work,
			   const struct pp_image *image)
{
	if (!image || !image->places.count)
		return;
	op_vec_for_each(code, &work->codes)
		op_vec_for_each(instruction, &code->instructions)
			instruction->place.location =
				pp_image_place(image, instruction->place.offset)
					->location;
}

struct op_error *pp_assembly_locate(struct pp_assembly *assembly,
				    const struct pp_search *search)
{
	OP_AUTO(op_vec_release) OP_VEC(struct pp_image *) images = { 0 };

	op_vec_for_each(work, &assembly->images)
		if (!add_located(assembly, work))
			return op_error_nomem();
	op_vec_for_each(image, &assembly->located)
		if (!op_vec_push(&images, image))
			return op_error_nomem();

	struct pp_search with_lines = *search;
	with_lines.place_lines = with_lines.from_files = true;
	with_lines.symbol_lines = false;
	/* Naming the sampled places has given the warnings already. */
	OP_TRY(pp_name_images(images.at, images.count, &with_lines, NULL));
	const struct pp_image *image = assembly->located.at;
	op_vec_for_each(work, &assembly->images)
		copy_locations(work, image++);
	return NULL;
}

void pp_assembly_release(struct pp_assembly *assembly)
{
	op_vec_for_each(work, &assembly->images)
		pp_disassembly_release(work);
	op_vec_for_each(image, &assembly->located)
		pp_image_release(image);
	pp_rows_release(&assembly->rows);
	op_vec_release(&assembly->images);
	op_vec_release(&assembly->located);
}
