/* SPDX-License-Identifier: GPL-2.0-or-later */
#include <errno.h>
#include <fcntl.h>
#include <string.h>

#include "libdb/symbols.h"
#include "libutil/file.h"
#include "libutil/text.h"
#include "pp/symbols/debug_file.h"
#include "pp/symbols/kernel_file.h"
#include "pp/symbols/sources.h"

static struct op_error *offer(void *cover, const struct odb_symbol *symbol)
{
	struct pp_candidate candidate = { .name = symbol->name,
					  .address = symbol->offset,
					  .size = symbol->size,
					  .binding = pp_binding_of_letter(
						  symbol->type) };

	return pp_cover_offer(cover, &candidate) ? NULL : op_error_nomem();
}

static struct op_error *offer_file(const char *path, struct pp_cover *cover)
{
	OP_AUTO(close) int fd = op_open_regular(AT_FDCWD, path);
	const char *remedy = fd == -EACCES ? "run as the user who recorded it" :
					     "copy images/ along with samples/";
	if (fd < 0)
		return op_error_new(-fd, remedy, "cannot open %s", path);
	return op_error_wrap(odb_symbols_read(fd, offer, cover), "%s", path);
}

/* Say in which section of @file each place lies. False without memory. */
static bool add_spans(struct pp_reading *reading, bfd *file)
{
	const asection *last = NULL;

	op_vec_for_each(place, &reading->image->places) {
		uint64_t address;
		const asection *section = pp_kernel_file_section(
			file, reading->image->record, place->offset, &address);
		if (!section || section == last)
			continue;

		last = section;
		reading->kernel_base = address - place->offset;
		if (!pp_lines_add_span(&reading->lines, section->name,
				       place->offset - (address - section->vma),
				       section->size))
			return false;
	}
	return true;
}

static struct op_error *use_kernel_file(struct pp_reading *reading)
{
	OP_AUTO(bfd_close) bfd *file = NULL;
	OP_TRY(pp_kernel_file_open(reading->image, reading->search, &file));

	reading->file = strdup(bfd_get_filename(file));
	if (!reading->file || !add_spans(reading, file))
		return op_error_nomem();
	if (!pp_lines_wanted(reading->search) || !reading->lines.spans.count)
		return NULL;

	OP_AUTO(bfd_close) bfd *debug = NULL;
	if (!pp_debug_has_lines(file))
		debug = pp_debug_file_open(reading, file);
	return pp_debug_use_lines(reading, file, debug);
}

/* Names need no file, so its absence matters only if lines are wanted. */
static void seek_kernel_file(struct pp_reading *reading)
{
	struct op_error *err = op_error_wrap(use_kernel_file(reading),
					     "%s has no source lines",
					     reading->image->record->path);

	bool missed = pp_lines_wanted(reading->search) &&
		      !reading->search->kernel_lines_optional;

	if (missed)
		reading->lines.absence = err;
	else
		op_error_free(err);
}

static uint64_t address_of(const struct pp_reading *reading, uint64_t offset)
{
	return reading->image->record->kind == ODB_IMAGE_MODULE ?
		       (uint32_t)offset :
		       reading->kernel_base + offset;
}

void pp_kept_set_addresses(const struct pp_reading *reading)
{
	struct pp_image *image = reading->image;

	op_vec_for_each(place, &image->places)
		place->address = address_of(reading, place->offset);
	for (size_t i = PP_NO_SYMBOL + 1; i < image->symbols.count; i++)
		image->symbols.at[i].address =
			address_of(reading, image->symbols.at[i].address);
}

struct op_error *pp_source_kept(struct pp_reading *reading)
{
	struct pp_image *image = reading->image;
	OP_AUTO(free)
	char *path = op_format("%s/%s", image->store, image->record->symbols);
	if (!path)
		return op_error_nomem();

	if (pp_is_kernel_image(image->record))
		seek_kernel_file(reading);
	OP_TRY(pp_cover_begin_at(&reading->cover, 0));
	return op_error_wrap(offer_file(path, &reading->cover),
			     "cannot read the symbols of %s",
			     image->record->path);
}
