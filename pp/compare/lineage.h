/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which images, and which symbols, are builds of the same thing. */
#ifndef PP_COMPARE_LINEAGE_H
#define PP_COMPARE_LINEAGE_H

#include "pp/model/profile.h"

/** The builds of one program or library. */
struct pp_lineage {
	const struct pp_image *first, *latest;
	bool rebuilt; /* so an address does not tell which function it is */
	bool leads; /* it was the busiest application of a profile */
	size_t seen_in; /* the number of the latest profile that has it */
	struct op_map stems; /* of its symbols, as keys */
};

/** All zero is empty. */
struct pp_lineages {
	OP_VEC(struct pp_lineage *) all;
	struct op_map by_name, by_image;
	size_t profiles;
};

/**
 * Place the images of the named @profile, which must outlive @lineages. An
 * image joins those of its file name. Failing that, it joins a lineage that
 * @profile lacks: the same build, one with most of its functions, or for the
 * busiest application, the busiest of another profile. False without memory.
 */
OP_MUST_CHECK bool pp_lineages_add(struct pp_lineages *lineages,
				   const struct pp_profile *profile);

/** The lineage of an image that was added. */
struct pp_lineage *pp_lineage_of(const struct pp_lineages *lineages,
				 const struct pp_image *image);

void pp_lineages_release(struct pp_lineages *lineages);
OP_DEFINE_AUTO_VALUE(struct pp_lineages, pp_lineages_release)

/** Whether @symbol of @image has a name of its own. */
bool pp_symbol_is_named(const struct pp_image *image,
			const struct pp_symbol *symbol);

/** The length of @name less a compiler's suffixes, such as ".isra.0.cold". */
size_t pp_name_without_clones(const char *name);

/** The length of what a rebuild keeps of @name: also less Rust's hash. */
size_t pp_name_stem(const char *name);

#endif
