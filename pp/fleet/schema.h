/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The tables of a fleet; doc/fleet.md says why they are so. The numbers of the
 * enums here are stored, and so are fixed. A later release may add columns.
 */
#ifndef PP_FLEET_SCHEMA_H
#define PP_FLEET_SCHEMA_H

#include "libdb/plan.h"
#include "libdb/records.h"
#include "pp/fleet/rows.h"

#define PP_FLEET_VERSION 1
#define PP_DAY_MS (24 * ODB_HOUR_MS)
#define PP_QUEUE_LONGER \
	"push more often, or record with a larger --max-size or --max-age"

/** The first four are dictionaries. A row refers only to earlier tables. */
enum pp_table_index {
	PP_IMAGES,
	PP_FUNCTIONS,
	PP_SERIES,
	PP_STACKS,
	PP_SAMPLES,
	PP_BATCHES,
	PP_TABLES
};
#define PP_DICTIONARIES PP_SAMPLES

/** What each row of a dictionary begins with. */
struct pp_entry {
	uint64_t day;
	uint64_t id; /* the XXH3-64 of the rest of the row */
};
#define PP_ENTRY_FIELDS 2

struct pp_image_row {
	struct pp_entry entry;
	uint64_t kind, size;
	const char *path;
	const char *build_id, *hash; /* in hexadecimal */
};

struct pp_function_row {
	struct pp_entry entry;
	uint64_t image;
	const char *name; /* mangled; empty for code that has none */
	uint64_t offset, address, size, namesakes;
	const char *file; /* of a namesake, if known: its source's base name */
};

/** The samples of one event in one image, for one application. */
struct pp_series_row {
	struct pp_entry entry;
	uint64_t application, image;
	struct odb_event event;
	uint64_t separate; /* for lib and kernel, and ODB_STACKED */
	uint64_t sleeping; /* 1 for the waits of threads that only slept */
};

/* Stored, so they stay as they are when enum odb_cut grows. */
#define PP_STORED_CUT_OTHER 254
#define PP_STORED_CUT_LOST 255

struct pp_stack_row {
	struct pp_entry entry;
	uint64_t series;
	uint64_t cut; /* 0 if it is whole; enum odb_cut; or one of those */
	struct pp_array functions; /* from the outermost */
};

/** Each sample is stored at each of these, so a report reads only its own. */
enum pp_level {
	PP_LEVEL_IMAGE = 1,
	PP_LEVEL_FUNCTION = 2,
	PP_LEVEL_STACK = 4,
};

/** Some counts of one series in one span. */
struct pp_samples_row {
	uint64_t day;
	uint64_t levels; /* the sum of each enum pp_level that it serves */
	uint64_t minute, middle_ms, start_ms, end_ms;
	uint64_t attempt, sender, series;
	struct pp_array stacks, counts;
};

/** It makes the samples of its attempt count. */
struct pp_batch_row {
	uint64_t day, version;
	uint64_t origin, position; /* of the segment; see libdb/queue.h */
	uint64_t attempt;
	uint64_t sender; /* the XXH3-64 of @machine's host and of @labels */
	struct odb_interval machine; /* with the time of the batch */
	struct pp_array labels; /* each KEY=VALUE */
	uint64_t unread; /* samples of the segment that damaged files had */
	/* Of all the session so far: */
	uint64_t taken, throttled_ns, missed;
	struct pp_array lost; /* by enum odb_loss */
};

struct pp_table {
	const char *name;
	const struct pp_field *fields;
	size_t record_size;
	const char *order;
	const char *shard_by;
	unsigned int granularity;
};

extern const struct pp_table pp_tables[PP_TABLES];

#endif
