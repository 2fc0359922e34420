/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/compare/lineage.h"

#include <string.h>

#include "libutil/text.h"
#include "pp/model/pairing.h"

#define RUST_HASH "17h"
#define RUST_HASH_DIGITS 16

/* What follows one suffix at @text; NULL if there is none. */
static const char *skip_suffix(const char *text)
{
	static const struct {
		const char *word;
		bool numbered; /* always */
	} suffixes[] = {
		{ ".cold", false },  { ".localalias", false },
		{ ".isra", true },   { ".constprop", true },
		{ ".part", true },   { ".lto_priv", true },
		{ ".clone", true },  { ".llvm", true },
		{ ".__uniq", true }, { ".specialized", true },
	};

	for (size_t i = 0; i < OP_COUNT(suffixes); i++) {
		const char *rest = op_skip_prefix(text, suffixes[i].word);
		if (!rest)
			continue;

		size_t digits = *rest == '.' ? strspn(rest + 1, "0123456789") :
					       0;
		if (digits)
			return rest + 1 + digits;
		return suffixes[i].numbered ? NULL : rest;
	}
	return NULL;
}

size_t pp_name_without_clones(const char *name)
{
	for (const char *dot = name; *dot && (dot = strchr(dot + 1, '.'));) {
		const char *rest = dot;

		while (rest && *rest)
			rest = skip_suffix(rest);
		if (rest)
			return dot - name;
	}
	return strlen(name);
}

size_t pp_name_stem(const char *name)
{
	size_t size = pp_name_without_clones(name);
	size_t tail = strlen(RUST_HASH) + RUST_HASH_DIGITS + strlen("E");
	if (size <= tail || !op_skip_prefix(name, "_ZN") ||
	    name[size - 1] != 'E')
		return size;

	const char *hash = op_skip_prefix(name + size - tail, RUST_HASH);
	return hash && strspn(hash, "0123456789abcdef") == RUST_HASH_DIGITS ?
		       size - tail :
		       size;
}

bool pp_symbol_is_named(const struct pp_image *image,
			const struct pp_symbol *symbol)
{
	return symbol != &image->symbols.at[PP_NO_SYMBOL] &&
	       !pp_symbol_is_nameless(symbol);
}

struct pp_lineage *pp_lineage_of(const struct pp_lineages *lineages,
				 const struct pp_image *image)
{
	uintptr_t key = (uintptr_t)image;

	return op_map_get(&lineages->by_image, &key, sizeof(key));
}

static const char *name_of(const struct pp_image *image)
{
	return op_base_name(pp_paired_path(image));
}

static bool join(struct pp_lineages *lineages, struct pp_lineage *lineage,
		 const struct pp_image *image)
{
	uintptr_t key = (uintptr_t)image;

	lineage->first = lineage->first ?: image;
	lineage->latest = image;
	lineage->rebuilt |= !pp_same_build(lineage->first, image);
	lineage->seen_in = lineages->profiles;
	op_vec_for_each(symbol, &image->symbols)
		if (pp_symbol_is_named(image, symbol) &&
		    !op_map_put(&lineage->stems, symbol->name,
				pp_name_stem(symbol->name), lineage))
			return false;
	return op_map_put(&lineages->by_image, &key, sizeof(key), lineage) &&
	       op_map_put(&lineages->by_name, name_of(image),
			  strlen(name_of(image)), lineage);
}

/* From 0 to 1: of the side with fewer named functions, how many both have. */
static double likeness(const struct pp_lineage *lineage,
		       const struct pp_image *image)
{
	size_t named = 0, shared = 0;

	if (pp_same_build(lineage->latest, image))
		return 1;
	op_vec_for_each(symbol, &image->symbols) {
		if (!pp_symbol_is_named(image, symbol))
			continue;
		named++;
		shared += !!op_map_get(&lineage->stems, symbol->name,
				       pp_name_stem(symbol->name));
	}
	return shared ? (double)shared /
				(double)OP_MIN(named, lineage->stems.count) :
			0;
}

static struct pp_lineage *find_renamed(const struct pp_lineages *lineages,
				       const struct pp_image *image, bool leads)
{
	struct pp_lineage *best = NULL;
	double most = 0.5;

	op_vec_for_each(at, &lineages->all) {
		if ((*at)->seen_in == lineages->profiles ||
		    (*at)->latest->record->kind != image->record->kind)
			continue;

		double score = likeness(*at, image) + (leads && (*at)->leads);
		if (score > most) {
			most = score;
			best = *at;
		}
	}
	return best;
}

static struct pp_lineage *add_lineage(struct pp_lineages *lineages)
{
	struct pp_lineage *lineage = calloc(1, sizeof(*lineage));

	if (lineage && op_vec_push(&lineages->all, lineage))
		return lineage;
	free(lineage);
	return NULL;
}

/* Slices come by application. */
static const struct pp_image *busiest_of(const struct pp_profile *profile)
{
	const struct pp_image *busiest = NULL, *last = NULL;
	double most = 0, sum = 0;

	op_vec_for_each(at, &profile->slices) {
		if ((*at)->application != last)
			sum = 0;
		last = (*at)->application;
		sum += (double)(*at)->total *
		       (double)((*at)->column->period ?: 1);
		if (sum > most) {
			most = sum;
			busiest = last;
		}
	}
	return busiest;
}

static struct pp_lineage *find_named(const struct pp_lineages *lineages,
				     const struct pp_image *image)
{
	return op_map_get(&lineages->by_name, name_of(image),
			  strlen(name_of(image)));
}

bool pp_lineages_add(struct pp_lineages *lineages,
		     const struct pp_profile *profile)
{
	const struct pp_image *busiest = busiest_of(profile);

	lineages->profiles++;
	op_vec_for_each(image, &profile->images) {
		struct pp_lineage *lineage = find_named(lineages, *image);

		if (lineage)
			lineage->seen_in = lineages->profiles;
	}
	op_vec_for_each(image, &profile->images) {
		bool leads = busiest && *image == busiest;
		struct pp_lineage *lineage = find_named(lineages, *image);

		lineage = lineage ?: find_renamed(lineages, *image, leads);
		lineage = lineage ?: add_lineage(lineages);
		if (!lineage || !join(lineages, lineage, *image))
			return false;
		lineage->leads |= leads;
	}
	return true;
}

void pp_lineages_release(struct pp_lineages *lineages)
{
	op_vec_for_each(lineage, &lineages->all) {
		op_map_release(&(*lineage)->stems, NULL);
		free(*lineage);
	}
	op_vec_release(&lineages->all);
	op_map_release(&lineages->by_name, NULL);
	op_map_release(&lineages->by_image, NULL);
}
