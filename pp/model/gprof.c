/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/model/gprof.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>

#include "libop/kernel_unpack.h"
#include "libutil/file.h"
#include "pp/model/row.h"
#include "pp/model/stack_arcs.h"
#include "pp/select/list.h"
#include "pp/symbols/naming.h"

struct choice {
	const struct pp_profile *profile;
	bool own_code_only;
	struct pp_image *image;
	const struct pp_column *column;
};

static bool admits(const struct choice *choice,
		   const struct pp_image *application,
		   const struct pp_image *image)
{
	return !choice->own_code_only || image == application;
}

/* The image of all the admitted slices, if they have just one. */
static struct pp_image *only_image(const struct choice *choice)
{
	struct pp_image *image = NULL;

	op_vec_for_each(slice, &choice->profile->slices) {
		if (!admits(choice, (*slice)->application, (*slice)->image))
			continue;
		if (image && image != (*slice)->image)
			return NULL;
		image = (*slice)->image;
	}
	return image;
}

static struct op_error *too_many_images(const struct pp_profile *profile)
{
	OP_AUTO(pp_list_release) struct pp_list paths = { 0 };

	op_vec_for_each(slice, &profile->slices)
		pp_list_add(&paths, (*slice)->image->record->path);
	return op_error_new(
		0,
		"select one with lib-image:PATH, in a session that has one build of it",
		"gprof shows one image, but several are selected: %s",
		pp_list_text(&paths));
}

static struct op_error *too_many_events(const struct pp_profile *profile)
{
	OP_AUTO(pp_list_release) struct pp_list names = { 0 };

	op_vec_for_each(column, &profile->columns)
		pp_list_add(&names, (*column)->event->name);
	return op_error_new(
		0, "select one with event:NAME, and if need be count:N",
		"gprof shows one event, but several are selected: %s",
		pp_list_text(&names));
}

static struct op_error *choose(struct choice *choice)
{
	choice->image = only_image(choice);
	choice->own_code_only = !choice->image;
	if (!choice->image)
		choice->image = only_image(choice);
	if (!choice->image)
		return too_many_images(choice->profile);

	op_vec_for_each(slice, &choice->profile->slices) {
		if ((*slice)->image != choice->image)
			continue;
		if (choice->column && choice->column != (*slice)->column)
			return too_many_events(choice->profile);
		choice->column = (*slice)->column;
	}
	return NULL;
}

/* gprof would take an address of another image for one of this. */
static bool is_internal(const struct choice *choice, const struct pp_arc *arc)
{
	return arc->column == choice->column &&
	       arc->caller.image == choice->image &&
	       arc->callee.image == choice->image &&
	       admits(choice, arc->caller.application, choice->image);
}

/* Add up the chosen samples by offset, and ask for all the names. */
static bool gather(const struct choice *choice, struct op_tally *samples)
{
	op_vec_for_each(at, &choice->profile->slices) {
		const struct pp_slice *slice = *at;

		if (slice->image != choice->image ||
		    !admits(choice, slice->application, slice->image))
			continue;
		if (!op_tally_add_all(samples, &slice->counts) ||
		    !op_tally_add_all(&choice->image->wanted, &slice->counts))
			return false;
	}
	op_vec_for_each(arc, &choice->profile->arcs)
		if (is_internal(choice, arc) && (!pp_site_want(&arc->caller) ||
						 !pp_site_want(&arc->callee)))
			return false;
	op_vec_for_each(frame, &choice->profile->stacks.frames)
		if (frame->image == choice->image && !pp_frame_want(frame))
			return false;
	return true;
}

static struct op_error *read_layout(const struct pp_image *image,
				    struct pp_gmon *gmon)
{
	unsigned char ident[EI_NIDENT];

	if (image->record->kind == ODB_IMAGE_MODULE && !image->record->classic)
		return op_error_new(
			0, "use opreport or opannotate",
			"gprof cannot tell the sections of the module %s apart",
			image->record->path);
	if (image->saved.count && image->record->kind != ODB_IMAGE_FILE)
		return op_error_new(0, "use the session, or use opreport",
				    "a saved profile lacks the addresses of %s",
				    image->record->path);
	if (!image->file)
		return op_error_new(
			0,
			"name a directory that holds the profiled build with --image-path, or use opreport",
			"gprof needs the addresses in the ELF file of %s",
			image->record->path);

	OP_AUTO(close) int fd = op_open_regular(AT_FDCWD, image->file);
	if (fd >= 0 && image->record->kind != ODB_IMAGE_FILE)
		OP_TRY(op_kernel_unpack(&fd, image->file));
	if (fd < 0 || read(fd, ident, sizeof(ident)) != sizeof(ident) ||
	    memcmp(ident, ELFMAG, SELFMAG) != 0)
		return op_error_new(fd < 0 ? -fd : ENOEXEC, "use opreport",
				    "cannot read %s", image->file);
	gmon->address_size = ident[EI_CLASS] == ELFCLASS32 ? 4 : 8;
	gmon->big_endian = ident[EI_DATA] == ELFDATA2MSB;
	return NULL;
}

/*
 * gprof counts in pairs of bytes, and gives a pair to the function that begins
 * in it. So a function's last byte must not be left in the next one's pair.
 */
static uint64_t sample_address(const struct pp_image *image,
			       const struct pp_place *place)
{
	const struct pp_symbol *symbol = &image->symbols.at[place->symbol];
	bool last = symbol->size > 1 &&
		    place->address == symbol->address + symbol->size - 1;

	return place->address - (last && place->address % 2 == 0);
}

static bool add_samples(const struct pp_image *image,
			const struct op_tally *samples, double threshold,
			struct pp_gmon *gmon)
{
	OP_AUTO(op_tally_release) struct op_tally by_symbol = { 0 };
	uint64_t total = 0;

	op_tally_for_each(count, samples) {
		total = op_add_saturating(total, count->count);
		if (!op_tally_add(&by_symbol,
				  pp_image_place(image, count->key)->symbol,
				  count->count))
			return false;
	}
	op_tally_for_each(count, samples) {
		const struct pp_place *place =
			pp_image_place(image, count->key);
		uint64_t sum = op_tally_get(&by_symbol, place->symbol);

		if (pp_percent(sum, total) >= threshold &&
		    !op_tally_add(&gmon->samples, sample_address(image, place),
				  count->count))
			return false;
	}
	return true;
}

/* A return address, unless that lies beyond the function that made the call. */
static uint64_t site_address(const struct pp_site *site)
{
	const struct pp_place *place = pp_site_place(site);
	const struct pp_symbol *symbol =
		&site->image->symbols.at[place->symbol];
	bool last = place->address + 1 == symbol->address + symbol->size;

	return place->address + (site->after_call && !last);
}

static bool add_arcs(const struct choice *choice, struct pp_gmon *gmon)
{
	op_vec_for_each(arc, &choice->profile->arcs)
		if (is_internal(choice, arc) &&
		    !op_vec_push(
			    &gmon->arcs,
			    (struct pp_gmon_arc){ site_address(&arc->caller),
						  site_address(&arc->callee),
						  arc->count }))
			return false;
	return true;
}

struct op_error *pp_gprof_build(struct pp_profile *profile,
				const struct pp_search *search,
				double threshold,
				const struct op_warnings *warnings,
				struct pp_gmon *gmon)
{
	struct choice choice = { .profile = profile };
	OP_AUTO(op_tally_release) struct op_tally samples = { 0 };

	OP_TRY(choose(&choice));
	if (!gather(&choice, &samples))
		return op_error_nomem();

	struct pp_search with_addresses = *search;
	with_addresses.addresses = true;
	OP_TRY(pp_name_images(&choice.image, 1, &with_addresses, warnings));
	OP_TRY(read_layout(choice.image, gmon));
	if (!add_samples(choice.image, &samples, threshold, gmon) ||
	    !pp_stack_arcs(&profile->stacks, false, &profile->arcs) ||
	    !add_arcs(&choice, gmon))
		return op_error_nomem();
	if (gmon->samples.count)
		return NULL;
	return op_error_new(0, "lower --threshold",
			    "no symbol of %s has %g%% of its samples",
			    choice.image->record->path, threshold);
}
