/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/symbols/debug_file.h"
#include "pp/symbols/sources.h"

/* True if a debug file gave the symbols. */
static bool offer_debug_file(struct pp_reading *reading, bfd *object)
{
	OP_AUTO(bfd_close)
	bfd *debug = pp_debug_file_open(object, reading->warnings);
	if (!debug || !pp_object_has_symtab(debug))
		return false;

	struct op_error *err = pp_object_offer(debug, &reading->cover);
	bool offered = !err;
	op_warn(reading->warnings, err);
	return offered;
}

struct op_error *pp_source_elf(struct pp_reading *reading)
{
	OP_AUTO(close) int fd = -1;
	OP_TRY(pp_locate(reading->image, reading->search, &fd, &reading->file));

	OP_AUTO(bfd_close) bfd *object = NULL;
	OP_TRY(pp_object_open(fd, reading->file, &object));
	OP_TRY(pp_object_place(object, &reading->cover));
	if (!pp_object_has_symtab(object) && offer_debug_file(reading, object))
		return NULL;
	return pp_object_offer(object, &reading->cover);
}
