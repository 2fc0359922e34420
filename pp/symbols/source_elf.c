/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/symbols/classic_keys.h"
#include "pp/symbols/debug_file.h"
#include "pp/symbols/go_table.h"
#include "pp/symbols/kernel_file.h"
#include "pp/symbols/sources.h"

/* True if @debug, which may be NULL, gave the symbols. */
static bool offer_debug_file(struct pp_reading *reading, bfd *debug)
{
	if (!debug || !pp_object_has_symtab(debug))
		return false;

	struct op_error *err = pp_object_offer(debug, &reading->cover);
	bool offered = !err;
	op_warn(reading->warnings, err);
	return offered;
}

static struct op_error *offer_symbols(struct pp_reading *reading, bfd *object,
				      bfd *debug)
{
	if (!pp_object_has_symtab(object)) {
		if (offer_debug_file(reading, debug))
			return NULL;
		pp_debug_offer_mini(reading, object);
		if (!reading->image->record->classic)
			op_warn(reading->warnings,
				pp_go_table_offer(object, &reading->cover));
	}
	return pp_object_offer(object, &reading->cover);
}

static struct op_error *use_lines(struct pp_reading *reading, bfd *object,
				  bfd *debug)
{
	/* Every section of a relocatable file begins at address 0. */
	if (!(object->flags & (EXEC_P | DYNAMIC))) {
		const asection *text = bfd_get_section_by_name(object, ".text");

		if (!pp_lines_add_span(&reading->lines, ".text", 0,
				       text ? text->size : 0))
			return op_error_nomem();
	}
	return pp_debug_use_lines(reading, object, debug);
}

/* Modules and generated code never have a time stamp. */
static struct op_error *doubt(const struct pp_reading *reading)
{
	const struct odb_image *record = reading->image->record;

	if (!record->classic || record->mtime_s ||
	    reading->search->trust_images || record->kind == ODB_IMAGE_MODULE ||
	    record->kind == ODB_IMAGE_ANONYMOUS)
		return NULL;
	return op_error_new(0,
			    "its names are right only if it is the same build",
			    "the session has no time stamp to check %s by",
			    reading->file);
}

struct op_error *pp_source_elf(struct pp_reading *reading)
{
	OP_AUTO(close) int fd = -1;
	OP_TRY(pp_locate_or_fetch(reading->image, reading->search,
				  reading->warnings, &fd, &reading->file));
	op_warn(reading->warnings, doubt(reading));

	OP_AUTO(bfd_close) bfd *object = NULL;
	OP_TRY(pp_object_open(fd, reading->file, &object));
	OP_TRY(reading->image->record->classic ?
		       pp_classic_place(object, fd, &reading->cover) :
		       pp_object_place(object, &reading->cover));

	bool stripped = !pp_object_has_symtab(object);
	bool lines = pp_lines_wanted(reading->search);
	OP_AUTO(bfd_close) bfd *debug = NULL;
	if (stripped || (lines && !pp_debug_has_lines(object)))
		debug = pp_kernel_file_debug_of(reading->image, object) ?:
				pp_debug_file_open(reading, object);
	if (lines)
		op_warn(reading->warnings, use_lines(reading, object, debug));
	OP_TRY(offer_symbols(reading, object, debug));
	if (reading->image->record->classic)
		return NULL;
	return pp_object_offer_rest(object, debug, &reading->cover);
}
