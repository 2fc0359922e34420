/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/model/unnamed.h"

#include <string.h>

#include "libutil/text.h"
#include "pp/model/row.h"
#include "pp/symbols/package.h"

#define PERCENT_TOLERATED 1
#define PERCENT_NEGLIGIBLE 0.1
#define LINES_MAX 8

struct fault {
	const struct pp_image *image;
	uint64_t count;
};

static bool lacks_name(const struct pp_image *image, size_t symbol)
{
	return symbol == PP_NO_SYMBOL ||
	       pp_symbol_is_nameless(&image->symbols.at[symbol]);
}

static uint64_t count_by_places(const struct pp_slice *slice)
{
	size_t symbol = PP_NO_SYMBOL;
	bool lacking = true;
	uint64_t sum = 0;

	op_vec_for_each(place, &slice->image->places) {
		if (place->symbol != symbol) {
			symbol = place->symbol;
			lacking = lacks_name(slice->image, symbol);
		}
		if (lacking)
			sum = op_add_saturating(sum,
						op_tally_get(&slice->counts,
							     place->offset));
	}
	return sum;
}

static uint64_t count_unnamed(const struct pp_slice *slice)
{
	const struct pp_image *image = slice->image;
	uint64_t sum = 0;

	if (image->record->classic || !image->places.count)
		return 0;

	/* A slice with most of its image's places is not worth a search for
	 * each. */
	if (slice->counts.count > image->places.count / 4)
		return count_by_places(slice);
	for (size_t i = 0; i < slice->counts.slot_count; i++) {
		const struct op_count *count = &slice->counts.slots[i];

		if (count->count &&
		    lacks_name(image,
			       pp_image_place(image, count->key)->symbol))
			sum = op_add_saturating(sum, count->count);
	}
	return sum;
}

static int worst_first(const void *left, const void *right)
{
	const struct fault *a = left, *b = right;

	if (a->count != b->count || !a->count)
		return OP_COMPARE(b->count, a->count);
	return OP_COMPARE(a->image->index, b->image->index);
}

/* A package manager knows only the file that is still at its own path. */
static bool is_installed(const struct pp_image *image, const char *root)
{
	if (image->remedy || image->record->kind != ODB_IMAGE_FILE)
		return false;

	OP_AUTO(free) char *path = pp_path_below(root, image->record->path);
	return path && op_text_equal(path, image->file);
}

/* To be freed. */
static char *remedy_for_file(const struct pp_image *image, const char *root,
			     const struct pp_owned_file *owned)
{
	const char *servers = getenv("DEBUGINFOD_URLS");
	OP_AUTO(free) char *package = pp_package_remedy(root, owned);

	if (image->debug_file)
		return strdup(
			"its debug file has no symbol there; assembly needs .size or .cfi_startproc");
	if (!package)
		return strdup(
			"build it without stripping, or give the directory of its debug file with --image-path");
	return op_format("%s%s", package,
			 servers && *servers ? "" : ", or set DEBUGINFOD_URLS");
}

static const char *remedy_for_other(const struct pp_image *image)
{
	if (image->remedy)
		return *image->remedy ? image->remedy : "see the warning above";
	return image->record->kind == ODB_IMAGE_ANONYMOUS ?
		       "have the program write a perf map or a jitdump file" :
		       "opreport --details shows their addresses";
}

static void warn_of_images(const struct fault *faults, size_t count,
			   uint64_t total, const char *root,
			   const struct op_warnings *warnings)
{
	struct pp_owned_file files[LINES_MAX] = { 0 };

	for (size_t i = 0; i < count; i++)
		files[i].path = is_installed(faults[i].image, root) ?
					faults[i].image->record->path :
					"";
	pp_packages_find(root, files, count);
	for (size_t i = 0; i < count; i++) {
		const struct pp_image *image = faults[i].image;
		OP_AUTO(free) char *remedy = NULL;

		if (!image->remedy && image->record->kind == ODB_IMAGE_FILE)
			remedy = remedy_for_file(image, root, &files[i]);
		op_warn(warnings,
			op_error_new(0, remedy ?: remedy_for_other(image),
				     "%5.1f%% in %s",
				     pp_percent(faults[i].count, total),
				     image->record->path));
		free(files[i].package);
	}
}

/* Of the waits, or of all else. A wait without a stack has no name to lack. */
static void warn_of_unnamed(const struct pp_profile *profile, bool waits,
			    const struct pp_search *search,
			    const struct op_warnings *warnings)
{
	size_t images = profile->images.count, shown = 1;
	OP_AUTO(free)
	struct fault *faults = calloc(images + 1, sizeof(*faults));
	uint64_t total = 0, unnamed = 0;
	if (!faults)
		return;

	op_vec_for_each(slice, &profile->slices) {
		struct fault *fault = &faults[(*slice)->image->index];
		if (odb_event_is_wait((*slice)->column->event) != waits ||
		    (waits &&
		     (*slice)->image->record->kind == ODB_IMAGE_UNKNOWN))
			continue;

		uint64_t count = count_unnamed(*slice);
		fault->image = (*slice)->image;
		fault->count = op_add_saturating(fault->count, count);
		unnamed = op_add_saturating(unnamed, count);
		total = op_add_saturating(total, (*slice)->total);
	}
	if (pp_percent(unnamed, total) <= PERCENT_TOLERATED)
		return;

	qsort(faults, images, sizeof(*faults), worst_first);
	while (shown < LINES_MAX &&
	       pp_percent(faults[shown].count, total) >= PERCENT_NEGLIGIBLE)
		shown++;
	op_warn(warnings,
		op_error_new(0, NULL,
			     "%.1f%% of the %s lack a function's name:",
			     pp_percent(unnamed, total),
			     waits ? "waits" : "samples"));
	warn_of_images(faults, shown, total, search->root ?: "/", warnings);
}

void pp_profile_warn_of_unnamed(const struct pp_profile *profile,
				const struct pp_search *search,
				const struct op_warnings *warnings)
{
	warn_of_unnamed(profile, false, search, warnings);
	warn_of_unnamed(profile, true, search, warnings);
}
