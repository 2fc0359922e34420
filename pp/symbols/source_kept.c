/* SPDX-License-Identifier: GPL-2.0-or-later */
#include <errno.h>
#include <fcntl.h>
#include <string.h>

#include "libdb/symbols.h"
#include "libutil/file.h"
#include "libutil/text.h"
#include "pp/symbols/debug_file.h"
#include "pp/symbols/kernel_file.h"
#include "pp/symbols/kernel_offsets.h"
#include "pp/symbols/sources.h"

static struct op_error *offer(void *cover, const struct odb_symbol *symbol)
{
	if (!pp_cover_wants(cover, symbol->offset, symbol->size))
		return NULL;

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

/* Take the addresses from @file, and let it be the image's file. */
static struct op_error *adopt(struct pp_reading *reading, bfd *file)
{
	reading->file = strdup(bfd_get_filename(file));
	return reading->file && add_spans(reading, file) ? NULL :
							   op_error_nomem();
}

static struct op_error *open_file(const struct pp_reading *reading,
				  enum pp_kernel_need need, bfd **ret)
{
	/* Only the first search of an image says what it passes over. */
	bool quiet = reading->file || reading->search->kernel_code;

	return pp_kernel_file_open(reading->image, reading->search, need,
				   quiet ? NULL : reading->warnings, ret);
}

static struct op_error *seek(struct pp_reading *reading,
			     enum pp_kernel_need need)
{
	OP_AUTO(bfd_close) bfd *file = NULL;

	OP_TRY(open_file(reading, need, &file));
	return file ? adopt(reading, file) : NULL;
}

static struct op_error *seek_lines(struct pp_reading *reading)
{
	OP_AUTO(bfd_close) bfd *file = NULL;
	OP_TRY(open_file(reading, PP_NEED_LINES, &file));

	if (!reading->file)
		OP_TRY(adopt(reading, file));
	else if (strcmp(reading->file, bfd_get_filename(file)) != 0)
		reading->debug_file = strdup(bfd_get_filename(file));
	return reading->lines.spans.count ?
		       pp_debug_use_lines(reading, file, NULL) :
		       NULL;
}

/* One warning at most: the first fault explains those that follow. */
static struct op_error *seek_files(struct pp_reading *reading)
{
	const struct pp_search *search = reading->search;
	const char *name = reading->image->record->path;
	struct op_error *err = NULL;

	if (search->kernel_code)
		op_error_free(seek(reading, PP_NEED_CODE));
	if (pp_kernel_lines_needed(search))
		err = op_error_wrap(seek_lines(reading),
				    "%s has no source lines", name);
	if (reading->file || (err && !search->addresses))
		return err;

	struct op_error *next = seek(reading, search->addresses ?
						      PP_NEED_ADDRESSES :
						      PP_NEED_NOTHING);
	if (err)
		op_error_free(next);
	return err ?: next;
}

static void tell(struct pp_reading *reading, struct op_error *err)
{
	if (reading->search->kernel_lines_optional)
		op_error_free(err);
	else if (pp_lines_wanted(reading->search))
		reading->lines.absence = err;
	else
		op_warn(reading->warnings, err);
}

static struct op_error *offer_kernel_file(struct pp_reading *reading)
{
	OP_AUTO(bfd_close) bfd *file = NULL;

	OP_TRY(open_file(reading, PP_NEED_SYMBOLS, &file));
	if (!reading->search->kernel_code)
		OP_TRY(adopt(reading, file));
	return pp_kernel_file_offer(file, &reading->cover);
}

static struct op_error *offer_kept(struct pp_reading *reading)
{
	const struct odb_image *record = reading->image->record;
	OP_AUTO(free)
	char *path = pp_kept_path(reading->image->store, record->symbols);

	return op_error_wrap(path ? offer_file(path, &reading->cover) :
				    op_error_nomem(),
			     "cannot read the symbols of %s", record->path);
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

/* Unpacking a kernel takes longer than all the rest of a report. */
static bool may_be_shown(const struct pp_reading *reading)
{
	const struct pp_search *search = reading->search;

	if (!search->shows ||
	    search->shows(search->view,
			  reading->image->symbols.at[PP_NO_SYMBOL].name))
		return true;
	op_vec_for_each(candidate, &reading->cover.candidates)
		if (search->shows(search->view, candidate->name))
			return true;
	return false;
}

struct op_error *pp_source_kept(struct pp_reading *reading)
{
	const struct odb_image *record = reading->image->record;

	OP_TRY(pp_cover_begin_at(&reading->cover, 0));
	if (!record->symbols)
		OP_TRY(op_error_wrap(offer_kernel_file(reading),
				     "%s has no names: %s", record->path,
				     record->problem ?:
					     "its symbols were not kept"));

	struct op_error *err = record->symbols ? offer_kept(reading) : NULL;
	if (pp_is_kernel_image(record) && may_be_shown(reading))
		tell(reading, seek_files(reading));
	return err;
}
