/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Growing arrays of any type. All zero is the empty one. */
#ifndef LIBUTIL_VEC_H
#define LIBUTIL_VEC_H

#include <stdbool.h>

#include "libutil/macros.h"

#define OP_VEC(type)                  \
	struct {                      \
		__typeof__(type) *at; \
		size_t count, room;   \
	}

OP_MUST_CHECK bool op_vec_resize_(void *at, size_t *room, size_t wanted,
				  size_t item_size);
OP_MUST_CHECK bool op_vec_grow_(void *at, size_t *room, size_t need,
				size_t item_size);

/** Make room for @need items in all. False without memory. */
#define op_vec_reserve(vec, need) \
	((need) <= (vec)->room || \
	 op_vec_grow_(&(vec)->at, &(vec)->room, (need), sizeof(*(vec)->at)))

/** The same, but with no room to spare if it has to grow. */
#define op_vec_reserve_exact(vec, need) \
	((need) <= (vec)->room ||       \
	 op_vec_resize_(&(vec)->at, &(vec)->room, (need), sizeof(*(vec)->at)))

/** Append an item, which may move the others. False without memory. */
#define op_vec_push(vec, ...)                     \
	(op_vec_reserve(vec, (vec)->count + 1) && \
	 ((vec)->at[(vec)->count] = (__VA_ARGS__), (vec)->count++, true))

/** Point @item, which this declares, at each item in turn. */
#define op_vec_for_each(item, vec)                     \
	for (__typeof__(*(vec)->at) *item = (vec)->at; \
	     item && item < (vec)->at + (vec)->count; item++)

#define op_vec_sort(vec, compare)                                          \
	((vec)->count ? qsort((vec)->at, (vec)->count, sizeof(*(vec)->at), \
			      (compare)) :                                 \
			(void)0)

/**
 * In a vector that ascends by @field, the index of the first item whose field
 * is at least @value; its count if there is none.
 */
#define op_vec_first_from(vec, field, value)                        \
	({                                                          \
		size_t low_ = 0, high_ = (vec)->count;              \
		while (low_ < high_) {                              \
			size_t middle_ = low_ + (high_ - low_) / 2; \
			if ((vec)->at[middle_].field < (value))     \
				low_ = middle_ + 1;                 \
			else                                        \
				high_ = middle_;                    \
		}                                                   \
		low_;                                               \
	})

/** Free the array, though nothing that its items point to, and empty it. */
#define op_vec_release(vec)                 \
	(free((vec)->at), (vec)->at = NULL, \
	 (void)((vec)->count = (vec)->room = 0))

/** OP_AUTO(op_vec_release) suits a vector of any type. */
static inline void op_vec_release_ptr(void *vec)
{
	free_ptr(vec);
}

/** A list of strings that it owns. */
struct op_strings {
	char **at;
	size_t count, room;
};

/** Append a copy of @text. False without memory. */
OP_MUST_CHECK bool op_strings_add(struct op_strings *list, const char *text);
bool op_strings_contain(const struct op_strings *list, const char *text);

/**
 * Append the comma-separated items of @text, in which "\," is a comma. Empty
 * items are left out. False without memory.
 */
OP_MUST_CHECK bool op_strings_split(struct op_strings *list, const char *text);

void op_strings_release(struct op_strings *list);
OP_DEFINE_AUTO_VALUE(struct op_strings, op_strings_release)

#endif
