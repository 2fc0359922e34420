/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What tells one build of an image from every other: its build id with its size
 * and a hash of its program headers, else its size and a hash of its contents.
 * Never its time stamp or its path.
 */
#ifndef LIBOP_IDENTITY_H
#define LIBOP_IDENTITY_H

#include <stdbool.h>
#include <stdint.h>

#include "libutil/error.h"

#define OP_BUILD_ID_MAX 63
#define OP_HASH_SIZE 16

/** It has no padding and unused bytes are zero, so it can be part of a key. */
struct op_identity {
	uint64_t size; /* 0 for the kernel and its modules, as is the hash */
	uint8_t hash[OP_HASH_SIZE]; /* XXH3-128, in canonical form */
	uint8_t build_id_size; /* 0 if it has none */
	uint8_t build_id[OP_BUILD_ID_MAX];
};

/** The identity of the regular file @fd, whose offset stays as it is. */
OP_MUST_CHECK struct op_error *op_identity_of_file(int fd,
						   struct op_identity *ret);

/** What tells apart two files that have one identity. */
struct op_contents {
	uint8_t hash[OP_HASH_SIZE]; /* XXH3-128, in canonical form */
};

/** Read all of @fd, whose offset stays as it is. Returns 0 or -errno. */
OP_MUST_CHECK int op_contents_of_file(int fd, struct op_contents *ret);

/** The identity of the kernel or a module, from @size bytes of ELF notes. */
bool op_identity_of_notes(const void *notes, size_t size,
			  struct op_identity *ret);

/** False for the all-zero identity, which matches no file. */
bool op_identity_known(const struct op_identity *identity);
bool op_identity_equal(const struct op_identity *a,
		       const struct op_identity *b);

#endif
