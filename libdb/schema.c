/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "libdb/schema.h"

/* Tags are stored: none is ever changed, or used again. */
#define FIELD(tag, type, record, member, fallback)                            \
	{                                                                     \
		tag, ODB_FIELD_##type, offsetof(struct odb_##record, member), \
			fallback                                              \
	}
#define NUMBER(tag, record, member) FIELD(tag, NUMBER, record, member, NULL)
#define TEXT(tag, record, member) FIELD(tag, TEXT, record, member, NULL)

#define FIRST_CUT_TAG 5
/* The ledger's tags in this range are causes of loss. */
#define FIRST_LOSS_TAG 16
#define LAST_LOSS_TAG 63
#define CUT(cause) NUMBER(FIRST_CUT_TAG + (cause), ledger, cut[cause])
#define LOSS(cause) NUMBER(FIRST_LOSS_TAG + (cause), ledger, lost[cause])
#define WITHOUT(detail) NUMBER(64 + (detail), ledger, without[detail])

static const struct odb_field image_fields[] = {
	NUMBER(1, image, id),
	NUMBER(2, image, kind),
	FIELD(3, TEXT, image, path, ODB_UNKNOWN_NAME),
	NUMBER(4, image, identity.size),
	FIELD(5, HASH, image, identity, NULL),
	FIELD(6, BUILD_ID, image, identity, NULL),
	TEXT(7, image, copy),
	TEXT(8, image, symbols),
	TEXT(9, image, problem),
	TEXT(10, image, sections),
	NUMBER(11, image, tgid),
	NUMBER(12, image, process_start_ms),
	NUMBER(13, image, start),
	NUMBER(14, image, end),
	NUMBER(15, image, classic),
	NUMBER(16, image, mtime_s),
	NUMBER(17, image, names_id),
};

static const struct odb_field event_fields[] = {
	NUMBER(1, event, id),
	FIELD(2, TEXT, event, name, ODB_UNKNOWN_NAME),
	TEXT(3, event, description),
	NUMBER(4, event, period),
	NUMBER(5, event, unit),
	NUMBER(6, event, count),
	NUMBER(7, event, code),
	NUMBER(8, event, unit_mask),
	TEXT(9, event, unit_mask_text),
	NUMBER(10, event, exclude_kernel),
	NUMBER(11, event, exclude_user),
};

static const struct odb_field thread_fields[] = {
	NUMBER(1, thread, id),
	NUMBER(2, thread, tid),
	NUMBER(3, thread, start_ms),
	NUMBER(4, thread, tgid),
	NUMBER(5, thread, process_start_ms),
	NUMBER(6, thread, parent),
	TEXT(7, thread, name),
	TEXT(8, thread, cgroup),
	NUMBER(9, thread, merged),
};

static const struct odb_field arguments_fields[] = {
	NUMBER(1, arguments, id),
	TEXT(2, arguments, text),
};

static const struct odb_field interval_fields[] = {
	NUMBER(1, interval, id),	   NUMBER(2, interval, start_ms),
	NUMBER(3, interval, end_ms),	   NUMBER(4, interval, target),
	TEXT(5, interval, collector),	   TEXT(6, interval, host),
	TEXT(7, interval, kernel_release), TEXT(8, interval, architecture),
	TEXT(9, interval, cpu_label),	   TEXT(10, interval, cpu_type),
	NUMBER(11, interval, cpu_count),   NUMBER(12, interval, cpu_khz),
	NUMBER(13, interval, watched_ms),  NUMBER(14, interval, idle_ms),
};

static const struct odb_field label_fields[] = {
	FIELD(1, TEXT, label, key, ""),
	FIELD(2, TEXT, label, value, ""),
};

static const struct odb_field mark_fields[] = {
	FIELD(1, TEXT, mark, name, ""),
	NUMBER(2, mark, time_ms),
};

static const struct odb_field ledger_fields[] = {
	NUMBER(1, ledger, taken),
	NUMBER(2, ledger, stored),
	NUMBER(3, ledger, throttled_ns),
	NUMBER(4, ledger, stacks),
	CUT(ODB_CUT_OTHER),
	CUT(ODB_CUT_DEPTH),
	CUT(ODB_CUT_BYTES),
	CUT(ODB_CUT_MAP),
	CUT(ODB_CUT_RULES),
	CUT(ODB_CUT_LIMIT),
	CUT(ODB_CUT_KERNEL),
	LOSS(ODB_LOSS_OTHER),
	LOSS(ODB_LOSS_OVERFLOW),
	LOSS(ODB_LOSS_FILTERED),
	LOSS(ODB_LOSS_WRITE),
	LOSS(ODB_LOSS_MEMORY),
	LOSS(ODB_LOSS_INVALID),
	LOSS(ODB_LOSS_EXPIRED),
	WITHOUT(ODB_DETAIL_THREAD),
	WITHOUT(ODB_DETAIL_IMAGE),
	WITHOUT(ODB_DETAIL_ARGUMENTS),
};

static const struct odb_field file_fields[] = {
	FIELD(1, TEXT, file, name, ""), NUMBER(2, file, length),
	NUMBER(3, file, role),		NUMBER(4, file, start_ms),
	NUMBER(5, file, end_ms),	NUMBER(6, file, image),
	NUMBER(7, file, tid),		NUMBER(8, file, sealed),
};

static const struct odb_field state_fields[] = {
	NUMBER(1, state, next_serial),	 NUMBER(2, state, last_image),
	NUMBER(3, state, last_event),	 NUMBER(4, state, last_thread),
	NUMBER(5, state, last_interval), NUMBER(6, state, expired_ms),
	NUMBER(7, state, queue.origin),	 NUMBER(8, state, queue.pushed),
	NUMBER(9, state, queue.sealed),	 NUMBER(10, state, queue.missed),
};

#define HELD_CUT(cause) NUMBER(16 + (cause), segment, held.cut[cause])
#define HELD_WITHOUT(detail) \
	NUMBER(64 + (detail), segment, held.without[detail])

static const struct odb_field segment_fields[] = {
	NUMBER(1, segment, last),	 NUMBER(2, segment, level),
	NUMBER(3, segment, start_ms),	 NUMBER(4, segment, end_ms),
	NUMBER(5, segment, held.stored), NUMBER(6, segment, held.stacks),
	HELD_CUT(ODB_CUT_OTHER),	 HELD_CUT(ODB_CUT_DEPTH),
	HELD_CUT(ODB_CUT_BYTES),	 HELD_CUT(ODB_CUT_MAP),
	HELD_CUT(ODB_CUT_RULES),	 HELD_CUT(ODB_CUT_LIMIT),
	HELD_CUT(ODB_CUT_KERNEL),	 HELD_WITHOUT(ODB_DETAIL_THREAD),
	HELD_WITHOUT(ODB_DETAIL_IMAGE),	 HELD_WITHOUT(ODB_DETAIL_ARGUMENTS),
};

#define SCHEMA(record)                                        \
	{                                                     \
		sizeof(struct odb_##record), record##_fields, \
			OP_COUNT(record##_fields)             \
	}

const struct odb_schema odb_schemas[ODB_RECORD_KINDS] = {
	[ODB_KIND_IMAGES] = SCHEMA(image),
	[ODB_KIND_EVENTS] = SCHEMA(event),
	[ODB_KIND_THREADS] = SCHEMA(thread),
	[ODB_KIND_ARGUMENTS] = SCHEMA(arguments),
	[ODB_KIND_INTERVALS] = SCHEMA(interval),
	[ODB_KIND_LABELS] = SCHEMA(label),
	[ODB_KIND_MARKS] = SCHEMA(mark),
	[ODB_KIND_LEDGER] = SCHEMA(ledger),
	[ODB_KIND_FILES] = SCHEMA(file),
	[ODB_KIND_STATE] = SCHEMA(state),
	[ODB_KIND_SEGMENTS] = SCHEMA(segment),
};

const struct odb_field *odb_schema_field(enum odb_kind kind, uint64_t tag)
{
	const struct odb_schema *schema = &odb_schemas[kind];

	/* A loss or a cut of a later release's kind must still add up. */
	if (kind == ODB_KIND_LEDGER && tag >= FIRST_LOSS_TAG + ODB_LOSS_COUNT &&
	    tag <= LAST_LOSS_TAG)
		tag = FIRST_LOSS_TAG + ODB_LOSS_OTHER;
	if (kind == ODB_KIND_LEDGER && tag >= FIRST_CUT_TAG + ODB_CUT_COUNT &&
	    tag < FIRST_LOSS_TAG)
		tag = FIRST_CUT_TAG + ODB_CUT_OTHER;
	for (size_t i = 0; i < schema->field_count; i++)
		if (schema->fields[i].tag == tag)
			return &schema->fields[i];
	return NULL;
}
