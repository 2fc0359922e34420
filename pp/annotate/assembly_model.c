/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/annotate/assembly_model.h"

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

/* Two places share an instruction where the kernel has patched its code. */
static bool add_cells(struct pp_cells *sum, const struct pp_cells *more,
		      size_t columns)
{
	struct pp_cells both = { 0 };

	for (size_t i = 0; i < columns; i++) {
		uint64_t count = op_add_saturating(pp_cells_get(sum, i),
						   pp_cells_get(more, i));

		if (count && !pp_cells_add(&both, i, count)) {
			op_vec_release(&both);
			return false;
		}
	}
	op_vec_release(sum);
	*sum = both;
	return true;
}

static bool count_samples(struct pp_listing *listing, size_t columns)
{
	const struct pp_code *code = listing->code;

	listing->cells =
		calloc(code->instructions.count, sizeof(*listing->cells));
	if (!listing->cells)
		return false;
	op_vec_for_each(detail, &listing->row->children) {
		size_t i = pp_code_find(code, detail->place->offset) -
			   code->instructions.at;

		if (!add_cells(&listing->cells[i], &detail->cells, columns))
			return false;
	}
	return true;
}

static bool add_listings(struct pp_assembly *assembly,
			 const struct pp_report *report,
			 const struct pp_disassembly *work)
{
	const struct pp_code *code = work->codes.at;

	op_vec_for_each(row, &report->rows) {
		if (row->image != work->image)
			continue;

		struct pp_listing listing = { row, work, code++, NULL };
		if (!op_vec_push(&assembly->listings, listing) ||
		    !count_samples(&assembly->listings
					    .at[assembly->listings.count - 1],
				   report->profile->columns.count))
			return false;
	}
	return true;
}

struct op_error *pp_assembly_build(struct pp_assembly *assembly,
				   const struct pp_report *report,
				   const struct pp_disassembler *how)
{
	op_vec_for_each(row, &report->rows) {
		struct pp_disassembly *work = work_on(assembly, row->image);

		if (!work || !add_code(work, row))
			return op_error_nomem();
	}
	OP_TRY(pp_disassemble(how, assembly->images.at,
			      assembly->images.count));
	op_vec_for_each(work, &assembly->images)
		if (!add_listings(assembly, report, work))
			return op_error_nomem();
	return NULL;
}

/* A second image of the same record, whose places are the instructions. */
static bool add_located(struct pp_assembly *assembly,
			const struct pp_disassembly *work)
{
	struct pp_image twin = { .record = work->image->record,
				 .store = work->image->store };
	if (!op_vec_push(&assembly->located, twin))
		return false;

	struct pp_image *image =
		&assembly->located.at[assembly->located.count - 1];
	op_vec_for_each(code, &work->codes)
		op_vec_for_each(instruction, &code->instructions)
			if (work->file &&
			    !pp_image_want(image, instruction->offset))
				return false;
	return true;
}

static void copy_locations(const struct pp_disassembly *work,
			   const struct pp_image *image)
{
	if (!image->places.count)
		return;
	op_vec_for_each(code, &work->codes)
		op_vec_for_each(instruction, &code->instructions)
			instruction->location =
				pp_image_place(image, instruction->offset)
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
	with_lines.place_lines = true;
	with_lines.symbol_lines = false;
	/* Naming the sampled places has given the warnings already. */
	OP_TRY(pp_name_images(images.at, images.count, &with_lines, NULL));
	for (size_t i = 0; i < images.count; i++)
		copy_locations(&assembly->images.at[i], images.at[i]);
	return NULL;
}

void pp_assembly_release(struct pp_assembly *assembly)
{
	op_vec_for_each(listing, &assembly->listings) {
		for (size_t i = 0;
		     listing->cells && i < listing->code->instructions.count;
		     i++)
			op_vec_release(&listing->cells[i]);
		free(listing->cells);
	}
	op_vec_for_each(work, &assembly->images)
		pp_disassembly_release(work);
	op_vec_for_each(image, &assembly->located)
		pp_image_release(image);
	op_vec_release(&assembly->listings);
	op_vec_release(&assembly->images);
	op_vec_release(&assembly->located);
}
