/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds the rows of two profiles that stand for the same function. */
#ifndef PP_MODEL_PAIRING_H
#define PP_MODEL_PAIRING_H

#include "pp/model/row.h"

/**
 * Move the counts of each of @first to the @before of its partner in @second,
 * or append it there as vanished. Both hold symbols, in any order. Partners
 * have the same application, image and name; namesakes are told apart by
 * address in one build, and by source file across builds. Those that cannot be
 * told apart stay unpaired. Release @first whatever the result.
 */
OP_MUST_CHECK struct op_error *pp_rows_pair(struct pp_rows *first,
					    struct pp_rows *second);

/** What @image goes by in each run: its path, or "anon" for generated code. */
const char *pp_paired_path(const struct pp_image *image);

/** Whether two images are known to have the same code. */
bool pp_same_build(const struct pp_image *first, const struct pp_image *second);

#endif
