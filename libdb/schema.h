/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The tagged fields of each kind of record. */
#ifndef LIBDB_SCHEMA_H
#define LIBDB_SCHEMA_H

#include "libdb/block.h"
#include "libdb/records.h"

/* Beside those of records.h, there are four records that only libdb sees. */

struct odb_arguments {
	uint64_t id; /* the thread's */
	const char *text;
};

/** A live file of a session. */
struct odb_file {
	const char *name; /* relative to the session */
	uint64_t length;
	uint64_t role; /* enum odb_role */
	uint64_t start_ms, end_ms; /* of its counts; 0 if unknown */
	uint64_t image, tid; /* whose counts go there; 0 if it is shared */
	uint64_t sealed; /* 1 if nothing more may be appended */
};

/** How far a session has been pushed; see queue.h. */
struct odb_queue {
	uint64_t origin; /* what fleets know it by; 0 before the first push */
	uint64_t pushed, sealed;
	uint64_t missed; /* samples that expired before they were pushed */
};

/** The highest numbers given out, so that none is given out twice. */
struct odb_state {
	uint64_t next_serial;
	uint64_t last_image, last_event, last_thread, last_interval;
	uint64_t expired_ms; /* samples have been dropped up to this time */
	struct odb_queue queue;
};

/** How far a segment has been compacted. The numbers are stored. */
enum odb_level {
	ODB_LEVEL_RAW = 0,
	ODB_LEVEL_MINUTES = 1,
	ODB_LEVEL_NAMES = 2, /* and its threads are merged */
	ODB_LEVEL_HOURS = 3,
	ODB_LEVEL_DAYS = 4, /* hours that share their files */
	ODB_LEVEL_FINAL = 5, /* it cannot be rewritten without loss */
};

/** Files that no longer grow, and need no others; see segments.h. */
struct odb_segment {
	uint64_t last; /* the highest position among them */
	uint64_t level; /* enum odb_level */
	uint64_t start_ms, end_ms;
	struct odb_ledger held; /* only its stored samples and their stacks */
};

/* What stands for the name of an image or event that has none. */
#define ODB_UNKNOWN_NAME "(unknown)"

enum odb_field_type {
	ODB_FIELD_NUMBER, /* uint64_t */
	ODB_FIELD_TEXT, /* const char * */
	ODB_FIELD_HASH, /* of a struct op_identity */
	ODB_FIELD_BUILD_ID, /* likewise */
};

struct odb_field {
	unsigned int tag;
	enum odb_field_type type;
	size_t offset;
	const char *fallback; /* for a text that is never NULL */
};

struct odb_schema {
	size_t size;
	const struct odb_field *fields;
	size_t field_count;
};

/** The field that a number or bytes with @tag belong to, or NULL. */
const struct odb_field *odb_schema_field(enum odb_kind kind, uint64_t tag);

/** By the kind of the block that holds the records. */
extern const struct odb_schema odb_schemas[ODB_RECORD_KINDS];

#endif
