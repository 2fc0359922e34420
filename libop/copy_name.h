/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The names of the recorder's copies in images/: the hash of the contents in
 * hexadecimal, then ".public" or ".private".
 */
#ifndef LIBOP_COPY_NAME_H
#define LIBOP_COPY_NAME_H

#include "libop/identity.h"

struct op_copy_name {
	char text[2 * (size_t)OP_HASH_SIZE + sizeof(".private")];
};

struct op_copy_name op_copy_name(const struct op_contents *contents,
				 bool public);

/** The contents that @name promises. False if it is NULL, or no such name. */
bool op_copy_name_parse(const char *name, struct op_contents *ret);

/** Whether both are such names, and promise different contents. */
bool op_copies_differ(const char *a, const char *b);

/** Whether @name, which may be NULL, is that of a copy for its owner alone. */
bool op_copy_is_private(const char *name);

#endif
