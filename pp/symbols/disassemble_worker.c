/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Opens an image's file, and decides which of its bytes are decoded. */
#include "pp/symbols/disassemble_worker.h"

#include <fcntl.h>

#include "libutil/file.h"
#include "libutil/text.h"
#include "pp/symbols/debug_file.h"
#include "pp/symbols/kernel_file.h"
#include "pp/symbols/kernel_offsets.h"

/* Where there is no symbol, places this near have the code between shown. */
#define NEAR_BYTES 64

static struct op_error *open_file(const struct pp_image *image,
				  const struct pp_search *search, bfd **ret)
{
	const struct odb_image *record = image->record;
	if (pp_is_kernel_image(record))
		return pp_kernel_file_open(image, search, PP_NEED_CODE, NULL,
					   ret);
	if (!image->file && record->kind != ODB_IMAGE_FILE)
		return op_error_new(0, "opreport --details has its addresses",
				    "no file holds its code");

	OP_AUTO(close) int fd = -1;
	OP_AUTO(free) char *path = NULL;
	OP_TRY(pp_locate_or_fetch(image, search, NULL, &fd, &path));
	return pp_object_open(fd, path, ret);
}

/* Naming has found and checked it. Classic listings never used one. */
static bfd *open_debug_file(const struct pp_image *image)
{
	if (!image->debug_file || image->record->classic)
		return NULL;

	OP_AUTO(close) int fd = op_open_regular(AT_FDCWD, image->debug_file);
	bfd *debug = NULL;
	if (fd >= 0)
		op_error_free(pp_object_open(fd, image->debug_file, &debug));
	return debug;
}

/* The first byte of @place. Its section is NULL if the file lacks it. */
static struct pp_stretch stretch_at(bfd *object, const struct odb_image *record,
				    const struct pp_place *place)
{
	struct pp_stretch at = { .offset = place->offset,
				 .address = place->address,
				 .size = 1 };

	if (pp_is_kernel_image(record))
		at.section = pp_kernel_file_section(object, record, at.offset,
						    &at.address);
	else
		at.section = pp_object_section_at(object, at.address, SEC_CODE);
	return at;
}

/* Widen @at, the stretch of @place, to all that its section has of @symbol. */
static void widen(struct pp_stretch *at, const struct pp_place *place,
		  const struct pp_symbol *symbol)
{
	uint64_t into_symbol = place->address - symbol->address;
	uint64_t into_section = at->address - at->section->vma;
	uint64_t before = OP_MIN(into_symbol, into_section);

	at->offset -= before;
	at->address -= before;
	at->size = before + OP_MIN(symbol->size - into_symbol,
				   at->section->size - into_section);
	at->symbol = symbol;
}

static struct op_error *put_hex(struct pp_decoding *decoding,
				const struct pp_stretch *at)
{
	OP_AUTO(free) uint8_t *bytes = malloc(at->size);
	if (!bytes)
		return op_error_nomem();
	if (!bfd_get_section_contents(
		    decoding->names.object, at->section, bytes,
		    (file_ptr)(at->address - at->section->vma), at->size))
		return op_error_new(0, NULL, "%s", bfd_errmsg(bfd_get_error()));

	pp_piece_begin(decoding->out,
		       (struct pp_piece){ PP_PIECE_INSTRUCTION, at->offset,
					  at->address, at->size });
	for (size_t i = 0; i < at->size; i++)
		fprintf(decoding->out, "%02X", bytes[i]);
	putc('\0', decoding->out);
	return NULL;
}

static struct op_error *decode(struct pp_decoding *decoding,
			       const struct pp_stretch *stretch)
{
	if (!(stretch->section->flags & SEC_HAS_CONTENTS))
		return op_error_new(
			0, "name the file that has the code with --image-path",
			"%s holds only debug information",
			bfd_get_filename(decoding->names.object));
	if (decoding->how->hex)
		return put_hex(decoding, stretch);
	return pp_disassembler_runs_objdump(decoding->how) ?
		       pp_decode_with_objdump(decoding, stretch) :
		       pp_decode_with_libopcodes(decoding, stretch);
}

/* With no start to decode from, only a sampled place is sure to be one. */
static struct op_error *decode_around(struct pp_decoding *decoding,
				      const struct odb_image *record,
				      const struct pp_code *code)
{
	struct pp_stretch run = { 0 };

	op_vec_for_each(place, &code->places) {
		struct pp_stretch at =
			stretch_at(decoding->names.object, record, *place);

		if (run.section && at.section == run.section &&
		    at.address - run.address < run.size + NEAR_BYTES) {
			run.size = at.address - run.address + 1;
			continue;
		}
		if (run.section)
			OP_TRY(decode(decoding, &run));
		run = at;
	}
	return run.section ? decode(decoding, &run) : NULL;
}

static void put_label(struct pp_decoding *decoding, const struct pp_stretch *at)
{
	pp_piece_put_text(decoding->out, PP_PIECE_CODE, at->section->name);
	pp_piece_begin(decoding->out,
		       (struct pp_piece){ .kind = PP_PIECE_LABEL });
	if (at->symbol && !decoding->names.nearest)
		op_print_text(decoding->out, at->symbol->name);
	else
		pp_names_print_within(&decoding->names, decoding->out,
				      at->section, at->address);
	putc('\0', decoding->out);
}

static struct op_error *decode_code(struct pp_decoding *decoding,
				    const struct odb_image *record,
				    const struct pp_code *code)
{
	const struct pp_place *const *place = code->places.at;
	const struct pp_place *const *last = place + code->places.count - 1;
	struct pp_stretch at;

	do
		at = stretch_at(decoding->names.object, record, *place);
	while (!at.section && place++ < last);
	if (!at.section) {
		pp_piece_put_text(decoding->out, PP_PIECE_CODE, "");
		return NULL;
	}
	if (code->symbol->size)
		widen(&at, *place, code->symbol);
	put_label(decoding, &at);
	return at.symbol ? decode(decoding, &at) :
			   decode_around(decoding, record, code);
}

static struct op_error *decode_image(const struct pp_disassembler *how,
				     const struct pp_disassembly *work,
				     FILE *out)
{
	const struct odb_image *record = work->image->record;
	OP_AUTO(bfd_close) bfd *object = NULL;
	struct op_error *err = open_file(work->image, how->search, &object);
	if (!object)
		return err;

	pp_piece_put_text(out, PP_PIECE_FILE, bfd_get_filename(object));
	pp_piece_put(out,
		     (struct pp_piece){ .kind = PP_PIECE_FORMAT,
					.size = bfd_get_arch_size(object) / 4 },
		     bfd_get_target(object));

	OP_AUTO(bfd_close) bfd *debug = open_debug_file(work->image);
	struct pp_decoding decoding = { .how = how,
					.names.object = object,
					.names.debug = debug,
					.names.nearest = record->classic,
					.out = out };
	pp_kernel_lend_names(work->image, &decoding.names);
	err = pp_names_read(&decoding.names);
	for (size_t i = 0; !err && i < work->codes.count; i++)
		err = decode_code(&decoding, record, &work->codes.at[i]);
	pp_names_release(&decoding.names);
	return err;
}

void pp_disassemble_image(const struct pp_disassembler *how,
			  const struct pp_disassembly *work, FILE *out)
{
	OP_AUTO(op_error_free)
	struct op_error *err = decode_image(how, work, out);

	if (err && err->remedy)
		pp_piece_put_text(out, PP_PIECE_REMEDY, err->remedy);
	if (err)
		pp_piece_put(out,
			     (struct pp_piece){ .kind = PP_PIECE_PROBLEM,
						.size = err->code },
			     err->cause);
	pp_piece_put_text(out, PP_PIECE_END, "");
}
