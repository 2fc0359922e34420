/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What all files share: a header, and then checksummed blocks. */
#ifndef LIBDB_BLOCK_H
#define LIBDB_BLOCK_H

#include "libdb/bytes.h"
#include "libutil/error.h"

#define ODB_MAJOR 1
#define ODB_MINOR 0
#define ODB_HEADER_SIZE 16
#define ODB_BLOCK_HEAD_SIZE 12
/* Lists are cut into blocks of about this size, which is what damage costs. */
#define ODB_BLOCK_TARGET 32768

/* The numbers of both enums are stored. */
enum odb_role {
	ODB_ROLE_COMMIT = 1,
	ODB_ROLE_TABLES = 2,
	ODB_ROLE_ARGUMENTS = 3,
	ODB_ROLE_SAMPLES = 4,
	ODB_ROLE_STACKS = 5,
	ODB_ROLE_SYMBOLS = 6,
	ODB_ROLE_GENERATED = 7,
	ODB_ROLE_PROFILE = 8,
};

enum odb_kind {
	ODB_KIND_IMAGES = 1,
	ODB_KIND_EVENTS = 2,
	ODB_KIND_THREADS = 3,
	ODB_KIND_ARGUMENTS = 4,
	ODB_KIND_INTERVALS = 5,
	ODB_KIND_LABELS = 6,
	ODB_KIND_MARKS = 7,
	ODB_KIND_LEDGER = 8,
	ODB_KIND_FILES = 9,
	ODB_KIND_STATE = 10,
	ODB_KIND_SEGMENTS = 11,
	ODB_RECORD_KINDS, /* the blocks above hold records */
	ODB_KIND_SAMPLES = 32,
	ODB_KIND_STACKS = 33,
	ODB_KIND_ARCS = 34,
	ODB_KIND_FRAMES = 35,
	ODB_KIND_SYMBOLS = 48,
	ODB_KIND_SYMBOLS_END = 49,
	ODB_KIND_GENERATED = 50,
	ODB_KIND_PACKED = 64,
	ODB_KIND_SESSION = 65,
	ODB_KIND_NAMES = 66,
};

void odb_header_add(struct odb_bytes *out, enum odb_role role);

/** Whether @file is one of ours, or what a crash left of its first bytes. */
bool odb_header_begun(struct odb_cursor file);

/** The role that the header of @file gives it; 0 if that is unsound. */
unsigned int odb_header_role(struct odb_cursor file);

/** Whether @file may hold what this release would skip. */
bool odb_header_is_later(struct odb_cursor file);

/** Whether @path is a regular file that begins as a saved profile does. */
bool odb_is_saved_profile(const char *path);

/** An error if @file is of a version that this release cannot read. */
OP_MUST_CHECK struct op_error *odb_header_check(struct odb_cursor file);

/** Begin a block; add its payload to @out, and end it with the result. */
size_t odb_block_begin(struct odb_bytes *out);
void odb_block_end(struct odb_bytes *out, size_t begun, unsigned int kind);

struct odb_block {
	unsigned int kind;
	struct odb_cursor payload;
};

/** A walk over the sound blocks of a file. */
struct odb_blocks {
	struct odb_cursor rest;
	uint64_t budget; /* the bytes that may still be hashed in vain */
	bool damaged; /* something has been passed over */
	/** Optional: true to skip @block, which has not been checked. */
	bool (*unwanted)(const void *context, struct odb_block block);
	const void *context;
};

struct odb_blocks odb_blocks_of(struct odb_cursor file);

/** Take the next sound block. False at the end. */
bool odb_blocks_next(struct odb_blocks *blocks, struct odb_block *ret);

/**
 * Map the file @fd, or its first @limit bytes if it has more. Returns 0 or
 * -errno.
 */
OP_MUST_CHECK int odb_map(int fd, uint64_t limit, struct odb_cursor *ret);
void odb_unmap(struct odb_cursor *file);
OP_DEFINE_AUTO_VALUE(struct odb_cursor, odb_unmap)

#endif
