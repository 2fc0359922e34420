/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/symbols/image.h"

#include "libutil/text.h"
#include "pp/symbols/generated.h"

bool pp_symbol_is_nameless(const struct pp_symbol *symbol)
{
	return op_skip_prefix(symbol->name, PP_NAMELESS_PREFIX);
}

struct op_error *pp_image_make_places(struct pp_image *image)
{
	size_t count = image->wanted.count;
	OP_AUTO(free) struct op_count *sorted = op_tally_sorted(&image->wanted);
	struct pp_symbol none = { .name = image->record->classic ?
						  image->record->path :
						  PP_NO_SYMBOL_NAME };

	if (!sorted || !op_vec_reserve(&image->places, count) ||
	    !op_vec_push(&image->symbols, none))
		return op_error_nomem();
	for (size_t i = 0; i < count; i++)
		image->places.at[i] = (struct pp_place){
			.offset = sorted[i].key,
			.address = sorted[i].key,
			.symbol = PP_NO_SYMBOL,
		};
	image->places.count = count;
	op_tally_release(&image->wanted);
	return NULL;
}

const struct pp_place *pp_image_place(const struct pp_image *image,
				      uint64_t offset)
{
	const struct pp_place *at = image->places.at;

	for (size_t count = image->places.count; count > 1; count -= count / 2)
		at += at[count / 2].offset <= offset ? count / 2 : 0;
	return at;
}

const char *pp_image_name(const struct pp_image *image, bool whole_path)
{
	const char *path = image->alias ?: image->record->path;

	if (image->record->kind == PP_IMAGE_GROUP)
		return path;
	/* The name of the session's own copy would mean nothing to people. */
	if (image->file && !image->saved.count &&
	    (whole_path || image->record->classic) &&
	    !(image->record->copy &&
	      op_has_suffix(image->file, image->record->copy)))
		path = image->file;

	return whole_path || path[0] != '/' ? path : op_base_name(path);
}

void pp_image_release(struct pp_image *image)
{
	op_vec_for_each(symbol, &image->symbols)
		free(symbol->shown);
	op_vec_release(&image->symbols);
	op_strings_release(&image->given_files.paths);
	op_strings_release(&image->usual_files.paths);
	op_vec_release(&image->places);
	op_vec_release(&image->inlinings);
	op_vec_release(&image->parts);
	op_vec_release(&image->saved);
	op_tally_release(&image->wanted);
	pp_generated_free(image->generated);
	free(image->strings);
}
