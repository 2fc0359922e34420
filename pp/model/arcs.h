/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Arcs: how often two places stood next to each other in a sampled stack. */
#ifndef PP_MODEL_ARCS_H
#define PP_MODEL_ARCS_H

#include "pp/symbols/image.h"

/** One end of an arc. */
struct pp_site {
	struct pp_image *application, *image;
	uint64_t offset;
	bool after_call; /* it is a return address */
	bool selected; /* the query selects the samples of its image */
	uint32_t inlined_at; /* if not 0, the site is this call, around @offset
			      */
};

/** The same two sites may have several, which add up. */
struct pp_arc {
	struct pp_site caller, callee;
	struct pp_column *column;
	uint64_t count;
};

struct pp_arcs {
	struct pp_arc *at;
	size_t count, room;
};

/**
 * The offset that gives @site its name. A call that never returns may be the
 * last instruction of its function, so a return address is not that offset.
 */
static inline uint64_t pp_site_offset(const struct pp_site *site)
{
	return site->offset - site->after_call;
}

/** The place of pp_site_offset(), once its image is named. */
static inline const struct pp_place *pp_site_place(const struct pp_site *site)
{
	return pp_image_place(site->image, pp_site_offset(site));
}

static inline struct pp_symbol *pp_site_symbol(const struct pp_site *site)
{
	const struct pp_inlining *call =
		pp_image_inlining(site->image, site->inlined_at);

	return &site->image->symbols
			.at[call ? call->symbol : pp_site_place(site)->symbol];
}

static inline OP_MUST_CHECK bool pp_site_want(const struct pp_site *site)
{
	return pp_image_want(site->image, pp_site_offset(site));
}

#endif
