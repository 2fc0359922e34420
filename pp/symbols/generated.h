/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Names generated code. An address can hold one function after another, so a
 * sample's place is chosen while its time is still known: the offsets of such
 * an image are keys that stand for an address and a name.
 */
#ifndef PP_SYMBOLS_GENERATED_H
#define PP_SYMBOLS_GENERATED_H

#include "libdb/session.h"
#include "pp/symbols/image.h"

static inline bool pp_is_generated(const struct odb_image *record)
{
	return record->kind == ODB_IMAGE_ANONYMOUS && !record->classic &&
	       record->symbols;
}

/**
 * Turn *@offset, an address in @image, into its key for the time of @group.
 * False without memory.
 */
OP_MUST_CHECK bool pp_generated_key(struct pp_image *image,
				    const struct odb_group *group,
				    uint64_t *offset);

/** Give the places of @image their addresses and symbols, one to a name. */
OP_MUST_CHECK struct op_error *
pp_generated_name(struct pp_image *image, const struct op_warnings *warnings);

/** Read the names of @image, if they can be read. False without memory. */
OP_MUST_CHECK bool pp_generated_open(struct pp_image *image);

/** After that, the bytes that they are in; none if there are no names. */
struct odb_cursor pp_generated_file(const struct pp_image *image);

/** NULL is allowed. */
void pp_generated_free(struct pp_generated *generated);

#endif
