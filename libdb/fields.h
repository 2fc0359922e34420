/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Records as bytes. A record is the struct that its kind has in schema.c. */
#ifndef LIBDB_FIELDS_H
#define LIBDB_FIELDS_H

#include "libdb/schema.h"

/** Add @record to a list of records. */
void odb_record_add(struct odb_bytes *out, enum odb_kind kind,
		    const void *record);

/** Add a block that holds just @record. */
void odb_record_add_block(struct odb_bytes *out, enum odb_kind kind,
			  const void *record);

/** Add the records of @list, in as many blocks as they need. */
void odb_records_add_blocks(struct odb_bytes *out, enum odb_kind kind,
			    const struct odb_bytes *list);

/** A copy of @record and its strings, for one free(). NULL without memory. */
void *odb_record_copy(enum odb_kind kind, const void *record);

/** The id of a record that has one. */
static inline uint64_t odb_record_id(const void *record)
{
	return *(const uint64_t *)record;
}

struct odb_record_sink {
	unsigned int kinds; /* 1 << enum odb_kind, for each one wanted */
	/** Owns @record, which is for one free(). False without memory. */
	bool (*take)(void *context, enum odb_kind kind, void *record);
	void *context;
};

/**
 * Pass the sound records of @file to @sink, and set *@damaged if there is
 * anything unsound. False without memory.
 */
OP_MUST_CHECK bool odb_records_read(struct odb_cursor file,
				    const struct odb_record_sink *sink,
				    bool *damaged);

#endif
