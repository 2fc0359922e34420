/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/fleet/schema.h"

#define AS(row, name, member, type)                                      \
	{                                                                \
		name, PP_##type, offsetof(struct pp_##row##_row, member) \
	}
#define FIELD(row, member, type) AS(row, #member, member, type)
#define ENTRY(row) \
	AS(row, "day", entry.day, DAY), AS(row, "id", entry.id, NUMBER)
#define EVENT(member, type) AS(series, #member, event.member, type)
#define MACHINE(member, type) AS(batch, #member, machine.member, type)

static const struct pp_field image_fields[] = {
	ENTRY(image),
	FIELD(image, kind, BYTE),
	FIELD(image, path, TEXT),
	FIELD(image, build_id, TEXT),
	FIELD(image, size, NUMBER),
	FIELD(image, hash, TEXT),
	{ 0 },
};

static const struct pp_field function_fields[] = {
	ENTRY(function),
	FIELD(function, image, NUMBER),
	FIELD(function, name, TEXT),
	AS(function, "file_offset", offset, NUMBER),
	FIELD(function, address, NUMBER),
	FIELD(function, size, NUMBER),
	FIELD(function, namesakes, NUMBER),
	FIELD(function, file, TEXT),
	{ 0 },
};

static const struct pp_field series_fields[] = {
	ENTRY(series),
	FIELD(series, application, NUMBER),
	FIELD(series, image, NUMBER),
	AS(series, "event", event.name, TEXT),
	EVENT(description, TEXT),
	EVENT(period, NUMBER),
	EVENT(unit, BYTE),
	AS(series, "event_count", event.count, NUMBER),
	EVENT(code, NUMBER),
	EVENT(unit_mask, NUMBER),
	EVENT(unit_mask_text, TEXT),
	EVENT(exclude_kernel, BYTE),
	EVENT(exclude_user, BYTE),
	FIELD(series, separate, BYTE),
	FIELD(series, sleeping, BYTE),
	{ 0 },
};

static const struct pp_field stack_fields[] = {
	ENTRY(stack),
	FIELD(stack, series, NUMBER),
	FIELD(stack, cut, BYTE),
	AS(stack, "frames", functions, NUMBERS),
	{ 0 },
};

static const struct pp_field samples_fields[] = {
	FIELD(samples, day, DAY),
	FIELD(samples, levels, BYTE),
	AS(samples, "middle_minute", minute, NUMBER),
	FIELD(samples, middle_ms, NUMBER),
	FIELD(samples, start_ms, NUMBER),
	FIELD(samples, end_ms, NUMBER),
	FIELD(samples, attempt, NUMBER),
	FIELD(samples, sender, NUMBER),
	FIELD(samples, series, NUMBER),
	FIELD(samples, stacks, NUMBERS),
	FIELD(samples, counts, NUMBERS),
	{ 0 },
};

static const struct pp_field batch_fields[] = {
	FIELD(batch, day, DAY),	       FIELD(batch, version, BYTE),
	FIELD(batch, origin, NUMBER),  AS(batch, "segment", position, NUMBER),
	FIELD(batch, attempt, NUMBER), FIELD(batch, sender, NUMBER),
	MACHINE(host, TEXT),	       FIELD(batch, labels, TEXTS),
	MACHINE(start_ms, NUMBER),     MACHINE(end_ms, NUMBER),
	MACHINE(kernel_release, TEXT), MACHINE(architecture, TEXT),
	MACHINE(cpu_label, TEXT),      MACHINE(cpu_type, TEXT),
	MACHINE(cpu_count, NUMBER),    MACHINE(cpu_khz, NUMBER),
	FIELD(batch, unread, NUMBER),  FIELD(batch, taken, NUMBER),
	FIELD(batch, lost, NUMBERS),   FIELD(batch, throttled_ns, NUMBER),
	FIELD(batch, missed, NUMBER),  { 0 },
};

#define DICTIONARY(name, row)                                                  \
	{                                                                      \
		name, row##_fields, sizeof(struct pp_##row##_row), "id", "id", \
			1024                                                   \
	}

/* A row of samples has up to thousands of counts, so a granule has few. */
const struct pp_table pp_tables[PP_TABLES] = {
	[PP_IMAGES] = DICTIONARY("images", image),
	[PP_FUNCTIONS] = DICTIONARY("functions", function),
	[PP_SERIES] = DICTIONARY("series", series),
	[PP_STACKS] = DICTIONARY("stacks", stack),
	[PP_SAMPLES] = { "samples", samples_fields,
			 sizeof(struct pp_samples_row),
			 "(levels, middle_minute, series)", "attempt", 256 },
	[PP_BATCHES] = { "batches", batch_fields, sizeof(struct pp_batch_row),
			 "(origin, segment)", "attempt", 8192 },
};
