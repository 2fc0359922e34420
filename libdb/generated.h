/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What a runtime has told of the code that it generated, in the order told. An
 * anonymous image's symbols are such a file, which only grows.
 */
#ifndef LIBDB_GENERATED_H
#define LIBDB_GENERATED_H

#include "libdb/bytes.h"
#include "libutil/error.h"

/** What the name of such a file ends in. */
#define ODB_GENERATED_SUFFIX ".jit"

/* The numbers are stored. */
enum odb_code_kind {
	ODB_CODE_LISTED = 0, /* a line of a perf map */
	ODB_CODE_LOADED = 1, /* from a jitdump, as are the next two */
	ODB_CODE_ARRIVED = 2, /* the code loaded as @index has moved here */
	ODB_CODE_LEFT = 3, /* code has moved away from here */
	ODB_CODE_CUT = 4, /* what happened after @after_ms is not known */
};

struct odb_code {
	uint64_t kind; /* enum odb_code_kind */
	uint64_t address, size;
	uint64_t after_ms, by_ms; /* it happened between these */
	uint64_t index;
	const char *name; /* not ended by a NUL */
	size_t name_size;
};

/** Add the first bytes of a file. */
void odb_generated_begin(struct odb_bytes *out);

/** Add @code to the payload @codes. */
void odb_code_add(struct odb_bytes *codes, const struct odb_code *code);

/** Add a block that holds @codes. */
void odb_generated_add(struct odb_bytes *out, const struct odb_bytes *codes);

/**
 * Pass each entry of @file, which its name points into, to @visit, which is
 * false without memory. An unfinished last block is one being written. Other
 * damage is an error, since any entry may overrule those before it.
 */
OP_MUST_CHECK struct op_error *
odb_generated_read(struct odb_cursor file,
		   bool (*visit)(void *context, const struct odb_code *code),
		   void *context);

#endif
