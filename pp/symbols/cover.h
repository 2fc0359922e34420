/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Decides which symbol each place of an image is in. A symbol covers its size
 * and no more. Sources offer all their symbols, in any order; only those that
 * cover a place are kept and sorted.
 */
#ifndef PP_SYMBOLS_COVER_H
#define PP_SYMBOLS_COVER_H

#include "pp/symbols/image.h"

enum pp_binding {
	PP_GLOBAL,
	PP_WEAK,
	PP_OUTDATED, /* exported only for programs that were linked long ago */
	PP_LOCAL
};

/** The binding of a symbol that has this @type in nm's output. */
enum pp_binding pp_binding_of_letter(char type);

struct pp_candidate {
	const char *name;
	uint64_t address, size;
	enum pp_binding binding;
	bool untyped; /* a bare label, not declared as a function */
	bool indirect; /* an IFUNC: the code is only its resolver */
};

/**
 * Negative if @a is the better name for the same code. A current export beats
 * an outdated one and that a local name; then fewer leading underscores win,
 * then strong beats weak, and short beats long.
 */
int pp_candidate_compare(const struct pp_candidate *a,
			 const struct pp_candidate *b);

struct pp_cover {
	struct pp_image *image;
	OP_VEC(struct pp_place *) places; /* by ascending address */
	/* The bytes in which the last search ended, which hold no place. */
	uint64_t gap_start, gap_size;
	/* Where in @places each 2^@shift bytes begin, from the first place on.
	 */
	OP_VEC(size_t) buckets;
	unsigned int shift;
	OP_VEC(struct pp_candidate) candidates;
	/* IFUNCs and symbols without a size; by address, once finished. */
	OP_VEC(struct pp_candidate) marks;
	OP_VEC(char *) names;
	bool counts_namesakes;
	struct op_tally name_uses; /* by hash, over all that were offered */
};

/** Let symbols cover @place, whose address is set. False without memory. */
OP_MUST_CHECK bool pp_cover_add(struct pp_cover *cover, struct pp_place *place);

/** Call between the last pp_cover_add() and the first pp_cover_offer(). */
void pp_cover_begin(struct pp_cover *cover);

/** Begin with every place of the image, at @base plus its offset. */
OP_MUST_CHECK struct op_error *pp_cover_begin_at(struct pp_cover *cover,
						 uint64_t base);

/** The name is copied if it is needed. False without memory. */
OP_MUST_CHECK bool pp_cover_offer(struct pp_cover *cover,
				  const struct pp_candidate *candidate);

/** Likewise, for a symbol that was offered before and has found its size. */
OP_MUST_CHECK bool pp_cover_keep(struct pp_cover *cover,
				 const struct pp_candidate *candidate);

/** Likewise, for a function of which only the bounds are known. */
OP_MUST_CHECK bool pp_cover_offer_nameless(struct pp_cover *cover,
					   uint64_t address, uint64_t size);

/** Whether a place lies in the @size bytes at @address. */
bool pp_cover_touches(struct pp_cover *cover, uint64_t address, uint64_t size);

/** False if an offer of those bytes would change nothing. */
static inline bool pp_cover_wants(struct pp_cover *cover, uint64_t address,
				  uint64_t size)
{
	uint64_t into = address - cover->gap_start;

	if (cover->counts_namesakes)
		return true;
	/* Symbols that come in order mostly lie between the same two places. */
	if (into < cover->gap_size && size <= cover->gap_size - into)
		return false;
	return pp_cover_touches(cover, address, size);
}

/** Add a copy of @mark to the marks. False without memory. */
OP_MUST_CHECK bool pp_cover_mark(struct pp_cover *cover,
				 const struct pp_candidate *mark);

/** The index of the first mark at or after @address, or the count of them. */
size_t pp_cover_first_mark(const struct pp_cover *cover, uint64_t address);

/**
 * Give the image its symbols, whose names last as long as @cover. Of nested
 * symbols the innermost wins. More may be offered afterwards: the next call
 * gives them only the places that are left.
 */
OP_MUST_CHECK struct op_error *pp_cover_finish(struct pp_cover *cover);

void pp_cover_release(struct pp_cover *cover);
OP_DEFINE_AUTO_VALUE(struct pp_cover, pp_cover_release)

#endif
