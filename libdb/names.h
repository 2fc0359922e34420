/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The names of one image, for the offsets that a saved profile uses. They stand
 * in for the image's file. doc/oprofile-samples.5 has the bytes.
 */
#ifndef LIBDB_NAMES_H
#define LIBDB_NAMES_H

#include "libdb/bytes.h"
#include "libutil/vec.h"

struct odb_line {
	const char *file; /* NULL if unknown */
	uint32_t line;
};

/** Function N is functions.at[N - 1], and 0 is none. */
struct odb_function {
	const char *name; /* mangled */
	uint64_t address, size;
	uint64_t namesakes; /* others of its name in the image */
	bool inlined; /* it stands for all the inlined copies of a function */
	struct odb_line line;
};

/** Code of @function, which call number @inlined_at put there, if not 0. */
struct odb_spot {
	uint32_t function, inlined_at;
	struct odb_line line;
};

struct odb_place {
	uint64_t offset, address;
	struct odb_spot spot;
};

/** It owns its arrays, and nothing that they point to. */
struct odb_names {
	const char
		*alias; /* the path to show instead of the image's; or NULL */
	const char *remedy; /* for the places without a function; or NULL */
	/* The whole file that generated.h describes, if the image has one. */
	struct odb_cursor generated;
	OP_VEC(struct odb_function) functions;
	/* Inlined call N is calls.at[N - 1], after the call that it is in. */
	OP_VEC(struct odb_spot) calls;
	OP_VEC(struct odb_place) places; /* by ascending offset */
};

void odb_names_add(struct odb_bytes *out, const struct odb_names *names);

/**
 * Fill the empty @names, which then point into the bytes of @in. That is bad if
 * they are unsound. False without memory.
 */
OP_MUST_CHECK bool odb_names_take(struct odb_cursor *in,
				  struct odb_names *names);

void odb_names_release(struct odb_names *names);
OP_DEFINE_AUTO_VALUE(struct odb_names, odb_names_release)

#endif
