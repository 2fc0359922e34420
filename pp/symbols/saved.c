/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/symbols/saved.h"

#include <inttypes.h>
#include <string.h>

#include "libutil/map.h"
#include "libutil/text.h"
#include "pp/symbols/generated.h"

#define SAVE_AGAIN \
	"it had none when the profile was saved; save again where opreport has them"

static struct odb_line line_of(struct pp_location location)
{
	return (struct odb_line){ location.file, location.line };
}

static uint64_t kernel_base(const struct pp_image *image)
{
	const struct pp_place *first = image->places.at;

	return image->record->kind == ODB_IMAGE_KERNEL && image->places.count ?
		       first->address - first->offset :
		       0;
}

static bool save_functions(const struct pp_image *image,
			   struct odb_names *names)
{
	for (size_t i = PP_NO_SYMBOL + 1; i < image->symbols.count; i++) {
		const struct pp_symbol *symbol = &image->symbols.at[i];
		struct odb_function function = {
			.name = symbol->name,
			.address = symbol->address - kernel_base(image),
			.size = symbol->size,
			.namesakes = symbol->namesakes,
			.inlined = symbol->inlined,
			.line = line_of(symbol->location),
		};

		if (!op_vec_push(&names->functions, function))
			return false;
	}
	return true;
}

static bool save_places(const struct pp_image *image, struct odb_names *names)
{
	bool kernel = image->record->kind == ODB_IMAGE_KERNEL;

	op_vec_for_each(call, &image->inlinings)
		if (!op_vec_push(&names->calls,
				 (struct odb_spot){ call->symbol,
						    call->inlined_at,
						    line_of(call->location) }))
			return false;
	op_vec_for_each(at, &image->places) {
		struct odb_place place = {
			.offset = at->offset,
			.address = kernel ? at->offset : at->address,
			.spot = { at->symbol, at->inlined_at,
				  line_of(at->location) },
		};

		/* Such an offset may be a classic kernel's address. */
		if (!at->symbol && !at->location.file &&
		    place.address == place.offset)
			continue;
		if (!op_vec_push(&names->places, place))
			return false;
	}
	return true;
}

bool pp_saved_names_of(const struct pp_image *image, struct odb_names *names)
{
	const char *shown = pp_image_name(image, true);

	if (image->record->classic && strcmp(shown, image->record->path) != 0)
		names->alias = shown;
	if (image->remedy)
		names->remedy = *image->remedy ? image->remedy : SAVE_AGAIN;
	if (pp_is_generated(image->record)) {
		names->generated = pp_generated_file(image);
		return true;
	}
	return save_functions(image, names) && save_places(image, names);
}

/* Several profiles may each have some of the names of one image. */
struct restorer {
	struct pp_image *image;
	struct pp_search search;
	struct op_map known; /* the indexes of symbols and of inlinings */
	/* Of the names in hand, and what they have become in the image: */
	const struct odb_names *names;
	struct op_tally symbols, inlinings;
	OP_VEC(uint32_t) chain;
};

static struct pp_location location_if(bool wanted, struct odb_line line)
{
	return wanted ? (struct pp_location){ line.file, line.line } :
			(struct pp_location){ 0 };
}

/* Where the index for @key, which this frees, is kept. NULL without memory. */
static uint32_t *index_for(struct restorer *restorer, char *key)
{
	uint32_t *index = key ? op_map_ensure(&restorer->known, key,
					      strlen(key), sizeof(*index)) :
				NULL;

	free(key);
	return index;
}

static char *key_of(const struct odb_function *function)
{
	if (!function->inlined)
		return op_format("f%" PRIx64 "/%s", function->address,
				 function->name);
	return op_format("i%s/%u/%s", op_base_name(function->line.file ?: ""),
			 function->line.line, function->name);
}

/* Turn *@number, of a function, into its symbol's. False without memory. */
static bool restore_symbol(struct restorer *restorer, uint32_t *number)
{
	uint32_t known = op_tally_get(&restorer->symbols, *number);
	if (known || !*number) {
		*number = known;
		return true;
	}

	struct pp_image *image = restorer->image;
	const struct pp_search *search = &restorer->search;
	const struct odb_function *function =
		&restorer->names->functions.at[*number - 1];
	const struct pp_symbol symbol = {
		.name = function->name,
		.address = function->inlined ? UINT64_MAX : function->address,
		.size = function->size,
		.location =
			location_if(search->symbol_lines || function->inlined,
				    function->line),
		.namesakes = search->namesakes ? function->namesakes : 0,
		.inlined = function->inlined,
		.classic = image->record->classic,
	};
	uint32_t *index = index_for(restorer, key_of(function));
	if (!index || (!*index && !op_vec_push(&image->symbols, symbol)))
		return false;
	*index = *index ?: image->symbols.count - 1;
	known = *number;
	*number = *index;
	return op_tally_add(&restorer->symbols, known, *index);
}

/* The call that call @number is in has been restored. False without memory. */
static bool restore_call(struct restorer *restorer, uint32_t number)
{
	struct pp_image *image = restorer->image;
	const struct odb_spot *spot = &restorer->names->calls.at[number - 1];
	struct pp_inlining call = {
		.symbol = spot->function,
		.inlined_at =
			op_tally_get(&restorer->inlinings, spot->inlined_at),
		.location =
			location_if(restorer->search.place_lines, spot->line),
	};

	return restore_symbol(restorer, &call.symbol) &&
	       op_vec_push(&image->inlinings, call) &&
	       op_tally_add(&restorer->inlinings, number,
			    image->inlinings.count);
}

static bool restore_calls(struct restorer *restorer, uint32_t innermost)
{
	for (uint32_t at = innermost;
	     at && !op_tally_get(&restorer->inlinings, at);
	     at = restorer->names->calls.at[at - 1].inlined_at)
		if (!op_vec_push(&restorer->chain, at))
			return false;
	while (restorer->chain.count)
		if (!restore_call(restorer,
				  restorer->chain.at[--restorer->chain.count]))
			return false;
	return true;
}

/* An inlined function has the address of its first place. */
static void lower_addresses(struct pp_image *image,
			    const struct pp_place *place)
{
	const struct pp_inlining inner = { .symbol = place->symbol,
					   .inlined_at = place->inlined_at };

	for (const struct pp_inlining *at = &inner; at;
	     at = pp_image_inlining(image, at->inlined_at)) {
		struct pp_symbol *symbol = &image->symbols.at[at->symbol];

		if (symbol->inlined)
			symbol->address =
				OP_MIN(symbol->address, place->address);
	}
}

static bool restore_place(struct restorer *restorer, struct pp_place *place,
			  const struct odb_place *saved)
{
	const struct pp_search *search = &restorer->search;
	const struct odb_spot *spot = &saved->spot;

	while (!search->inlines && spot->inlined_at)
		spot = &restorer->names->calls.at[spot->inlined_at - 1];
	place->address = saved->address;
	place->symbol = spot->function;
	place->location = location_if(search->place_lines, saved->spot.line);
	if (!restore_symbol(restorer, &place->symbol))
		return false;
	if (search->inline_calls) {
		if (!restore_calls(restorer, spot->inlined_at))
			return false;
		place->inlined_at =
			op_tally_get(&restorer->inlinings, spot->inlined_at);
	}
	lower_addresses(restorer->image, place);
	return true;
}

static bool restore(struct restorer *restorer, const struct odb_names *names)
{
	struct pp_image *image = restorer->image;
	bool ok = true;

	restorer->names = names;
	image->alias = image->alias ?: names->alias;
	image->remedy = image->remedy ?: names->remedy;
	op_vec_for_each(place, &image->places) {
		size_t i = op_vec_first_from(&names->places, offset,
					     place->offset);

		if (ok && place->symbol == PP_NO_SYMBOL &&
		    i < names->places.count &&
		    names->places.at[i].offset == place->offset)
			ok = restore_place(restorer, place,
					   &names->places.at[i]);
	}
	op_tally_release(&restorer->symbols);
	op_tally_release(&restorer->inlinings);
	return ok;
}

/* For gprof, for assembly, and to tell whether a source has changed. */
static void find_file(struct pp_image *image, const struct pp_search *search)
{
	OP_AUTO(close) int fd = -1;

	if (image->record->kind != ODB_IMAGE_FILE ||
	    !(search->addresses || search->place_lines))
		return;
	op_error_free(pp_locate(image, search, &fd, &image->strings));
	image->file = image->strings;
}

struct op_error *pp_saved_name(struct pp_image *image,
			       const struct pp_search *search)
{
	struct restorer restorer = { .image = image };
	bool ok = true;

	if (search)
		restorer.search = *search;
	op_vec_for_each(names, &(image->original ?: image)->saved)
		ok = ok && restore(&restorer, *names);
	op_map_release(&restorer.known, free);
	op_vec_release(&restorer.chain);
	image->symbols.at[PP_NO_SYMBOL].classic = image->record->classic;
	if (!image->remedy && image->record->kind == ODB_IMAGE_FILE)
		image->remedy = SAVE_AGAIN;
	find_file(image, &restorer.search);
	return ok ? NULL : op_error_nomem();
}
