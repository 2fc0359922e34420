/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/symbols/cover.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>
#include <xxhash.h>

enum pp_binding pp_binding_of_letter(char type)
{
	if (type == 'W' || type == 'w')
		return PP_WEAK;
	return isupper((unsigned char)type) ? PP_GLOBAL : PP_LOCAL;
}

bool pp_cover_add(struct pp_cover *cover, struct pp_place *place)
{
	return op_vec_push(&cover->places, place);
}

static int by_address(const void *left, const void *right)
{
	const struct pp_place *const *a = left, *const *b = right;

	return OP_COMPARE((*a)->address, (*b)->address);
}

static void sort_places(struct pp_cover *cover)
{
	/* Addresses nearly always rise with offsets. */
	for (size_t i = 1; i < cover->places.count; i++) {
		if (by_address(&cover->places.at[i - 1], &cover->places.at[i]) >
		    0) {
			op_vec_sort(&cover->places, by_address);
			return;
		}
	}
}

static uint64_t bucket_of(const struct pp_cover *cover, uint64_t address)
{
	return (address - cover->places.at[0]->address) >> cover->shift;
}

/* About one for each place. Without memory there are none: a search is slower.
 */
static void make_buckets(struct pp_cover *cover)
{
	size_t count = cover->places.count;

	cover->buckets.count = cover->shift = 0;
	if (count < 2 || !op_vec_reserve(&cover->buckets, count + 1))
		return;
	while (bucket_of(cover, cover->places.at[count - 1]->address) >= count)
		cover->shift++;
	for (size_t i = 0; i < count; i++)
		while (cover->buckets.count <=
		       bucket_of(cover, cover->places.at[i]->address))
			cover->buckets.at[cover->buckets.count++] = i;
	cover->buckets.at[cover->buckets.count++] = count;
}

void pp_cover_begin(struct pp_cover *cover)
{
	sort_places(cover);
	make_buckets(cover);
	cover->gap_size = 0;
}

struct op_error *pp_cover_begin_at(struct pp_cover *cover, uint64_t base)
{
	op_vec_for_each(place, &cover->image->places) {
		place->address = base + place->offset;
		if (!pp_cover_add(cover, place))
			return op_error_nomem();
	}
	pp_cover_begin(cover);
	return NULL;
}

static bool covers(const struct pp_candidate *candidate, uint64_t address)
{
	return address >= candidate->address &&
	       address - candidate->address < candidate->size;
}

/* The index of the first place at or after @address, or the count of them. */
static size_t first_from(const struct pp_cover *cover, uint64_t address)
{
	struct pp_place *const *at = cover->places.at;
	size_t count = cover->places.count, first = 0;

	if (!count || address <= at[0]->address)
		return 0;
	if (address > at[count - 1]->address)
		return count;
	if (cover->buckets.count) {
		const size_t *bucket =
			&cover->buckets.at[bucket_of(cover, address)];

		first = bucket[0];
		count = bucket[1] - first;
	}
	for (; count > 1; count -= count / 2)
		first += at[first + count / 2]->address < address ? count / 2 :
								    0;
	return first + (at[first]->address < address);
}

bool pp_cover_touches(struct pp_cover *cover, uint64_t address, uint64_t size)
{
	size_t first = first_from(cover, address);
	bool beyond = first == cover->places.count;

	cover->gap_start = address;
	cover->gap_size =
		(beyond ? UINT64_MAX : cover->places.at[first]->address) -
		address;
	return !beyond && cover->gap_size < size;
}

static uint64_t hash_name(const char *name)
{
	return XXH3_64bits(name, strlen(name));
}

static bool own_name(struct pp_cover *cover, struct pp_candidate *candidate)
{
	char *name = strdup(candidate->name);

	candidate->name = name;
	if (name && op_vec_push(&cover->names, name))
		return true;
	free(name);
	return false;
}

bool pp_cover_keep(struct pp_cover *cover, const struct pp_candidate *candidate)
{
	struct pp_candidate kept = *candidate;

	if (!pp_cover_touches(cover, kept.address, kept.size) || !kept.name[0])
		return true;
	return own_name(cover, &kept) && op_vec_push(&cover->candidates, kept);
}

bool pp_cover_offer(struct pp_cover *cover,
		    const struct pp_candidate *candidate)
{
	if (cover->counts_namesakes &&
	    !op_tally_add(&cover->name_uses, hash_name(candidate->name), 1))
		return false;
	return pp_cover_keep(cover, candidate);
}

bool pp_cover_offer_nameless(struct pp_cover *cover, uint64_t address,
			     uint64_t size)
{
	char name[sizeof(PP_NAMELESS_PREFIX) + 2 * sizeof(address)];
	struct pp_candidate candidate = { .name = name,
					  .address = address,
					  .size = size,
					  .binding = PP_LOCAL };

	snprintf(name, sizeof(name), PP_NAMELESS_PREFIX "%" PRIx64, address);
	return pp_cover_offer(cover, &candidate);
}

bool pp_cover_mark(struct pp_cover *cover, const struct pp_candidate *mark)
{
	struct pp_candidate kept = *mark;

	return !kept.name[0] ||
	       (own_name(cover, &kept) && op_vec_push(&cover->marks, kept));
}

size_t pp_cover_first_mark(const struct pp_cover *cover, uint64_t address)
{
	size_t low = 0, high = cover->marks.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (cover->marks.at[middle].address < address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* Strong and weak exports are equally well known. */
static enum pp_binding obscurity(const struct pp_candidate *candidate)
{
	return OP_MAX(candidate->binding, PP_WEAK);
}

int pp_candidate_compare(const struct pp_candidate *a,
			 const struct pp_candidate *b)
{
	return OP_COMPARE(a->indirect, b->indirect)			      ?:
		       OP_COMPARE(obscurity(a), obscurity(b))		      ?:
		       OP_COMPARE(strspn(a->name, "_"), strspn(b->name, "_")) ?:
		       OP_COMPARE(a->binding, b->binding)		      ?:
		       OP_COMPARE(strlen(a->name), strlen(b->name))	      ?:
		       strcmp(a->name, b->name);
}

/* Of the candidates that cover an address, the winner comes last. */
static int winner_last(const void *left, const void *right)
{
	const struct pp_candidate *a = left, *b = right;

	if (a->address != b->address)
		return OP_COMPARE(a->address, b->address);
	return OP_COMPARE(b->size, a->size) ?: pp_candidate_compare(b, a);
}

/* A candidate that has begun, and its symbol once it has won a place. */
struct contender {
	const struct pp_candidate *candidate;
	size_t symbol;
};

static bool award(const struct pp_cover *cover, struct pp_place *place,
		  struct contender *winner)
{
	struct pp_image *image = cover->image;

	if (winner->symbol == PP_NO_SYMBOL) {
		struct pp_symbol symbol = { .name = winner->candidate->name,
					    .address =
						    winner->candidate->address,
					    .size = winner->candidate->size };

		if (cover->counts_namesakes)
			symbol.namesakes =
				op_tally_get(&cover->name_uses,
					     hash_name(symbol.name)) -
				1;
		winner->symbol = image->symbols.count;
		if (!op_vec_push(&image->symbols, symbol))
			return false;
	}
	place->symbol = winner->symbol;
	return true;
}

struct op_error *pp_cover_finish(struct pp_cover *cover)
{
	size_t count = cover->candidates.count, next = 0, depth = 0;
	OP_AUTO(free)
	struct contender *stack = calloc(count + 1, sizeof(*stack));
	if (!stack)
		return op_error_nomem();

	op_vec_sort(&cover->marks, winner_last);
	op_vec_sort(&cover->candidates, winner_last);
	op_vec_for_each(place, &cover->places) {
		const struct pp_candidate *all = cover->candidates.at;
		uint64_t address = (*place)->address;

		while (next < count && all[next].address <= address)
			stack[depth++] = (struct contender){ &all[next++],
							     PP_NO_SYMBOL };
		while (depth && !covers(stack[depth - 1].candidate, address))
			depth--;
		if (depth && (*place)->symbol == PP_NO_SYMBOL &&
		    !award(cover, *place, &stack[depth - 1]))
			return op_error_nomem();
	}
	cover->candidates.count = 0;
	return NULL;
}

void pp_cover_release(struct pp_cover *cover)
{
	op_vec_for_each(name, &cover->names)
		free(*name);
	op_vec_release(&cover->names);
	op_tally_release(&cover->name_uses);
	op_vec_release(&cover->marks);
	op_vec_release(&cover->candidates);
	op_vec_release(&cover->buckets);
	op_vec_release(&cover->places);
}
