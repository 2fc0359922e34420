/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "libdb/classic/layout.h"

#include <fcntl.h>
#include <string.h>

#include "libutil/file.h"
#include "libutil/text.h"

#define ABI_SIZE_MAX 65536
#define PART_SIZE_MAX 4096
#define REMEDY "copy the abi file from the machine that recorded the samples"

/* The names are those of an abi file; the numbers, those of version 0x13. */
static const struct field {
	const char *offset_name, *size_name;
	uint32_t offset, size;
} fields[ODB_CLASSIC_FIELDS] = {
#define FIELD(id, name, type, offset, size) \
	[ODB_CLASSIC_##id] = { "offsetof_" name, "sizeof_" type, offset, size }
	FIELD(VERSION, "header_version", "u32", 4, 4),
	FIELD(CPU_TYPE, "header_cpu_type", "u32", 8, 4),
	FIELD(EVENT, "header_ctr_event", "u32", 12, 4),
	FIELD(UNIT_MASK, "header_ctr_um", "u32", 16, 4),
	FIELD(COUNT, "header_ctr_count", "u32", 20, 4),
	FIELD(IS_KERNEL, "header_is_kernel", "u32", 24, 4),
	FIELD(CPU_SPEED, "header_cpu_speed", "double", 32, 8),
	FIELD(MTIME, "header_mtime", "time_t", 40, 8),
	FIELD(CALLEE_IS_KERNEL, "header_cg_to_is_kernel", "u32", 48, 4),
	FIELD(START, "header_anon_start", "u64", 56, 8),
	FIELD(CALLEE_START, "header_cg_to_anon_start", "u64", 64, 8),
	FIELD(SLOTS, "descr_size", "odb_node_nr_t", 0, 4),
	FIELD(USED, "descr_current_size", "odb_node_nr_t", 4, 4),
	FIELD(KEY, "node_key", "odb_key_t", 0, 8),
	FIELD(VALUE, "node_value", "odb_value_t", 8, 4),
	FIELD(NEXT, "node_next", "odb_index_t", 12, 4),
};

struct odb_classic_layout odb_classic_layout_of(unsigned int version,
						bool big_endian)
{
	struct odb_classic_layout layout = { .header_size = 72,
					     .description_size = 32,
					     .node_size = 16,
					     .big_endian = big_endian };

	for (int i = 0; i < ODB_CLASSIC_FIELDS; i++) {
		layout.offsets[i] = fields[i].offset;
		layout.sizes[i] = fields[i].size;
	}
	if (version < ODB_CLASSIC_1_0) { /* with fields for Cell processors */
		layout.header_size = 88;
		layout.offsets[ODB_CLASSIC_START] = 64;
		layout.offsets[ODB_CLASSIC_CALLEE_START] = 72;
	}
	return layout;
}

/* *@ret stays as it is unless a line of @text gives @name a sane value. */
static bool look_up(const char *text, const char *name, uint32_t *ret)
{
	for (const char *line = text; *line; line += strspn(line, "\r\n")) {
		const char *rest = op_skip_prefix(line, name);
		char *end = NULL;
		unsigned long value =
			rest && *rest == ' ' ? strtoul(rest, &end, 10) : 0;

		if (end && end != rest && value <= PART_SIZE_MAX) {
			*ret = value;
			return true;
		}
		line += strcspn(line, "\r\n");
	}
	return false;
}

static struct op_error *need(const char *text, const char *name, uint32_t *ret)
{
	return look_up(text, name, ret) ?
		       NULL :
		       op_error_new(0, REMEDY, "it has no usable %s", name);
}

static uint32_t part_size(const struct odb_classic_layout *layout, int field)
{
	if (field < ODB_CLASSIC_HEADER_FIELDS)
		return layout->header_size;
	return field < ODB_CLASSIC_KEY ? layout->description_size :
					 layout->node_size;
}

static struct op_error *parse_field(const char *text, int field,
				    struct odb_classic_layout *layout)
{
	uint32_t *offset = &layout->offsets[field];
	uint32_t *size = &layout->sizes[field];

	OP_TRY(need(text, fields[field].offset_name, offset));
	/* No release lists both time_t and u64; the one left out is 8. */
	look_up(text, fields[field].size_name, size);
	if ((*size != 4 && *size != 8) ||
	    *offset + *size > part_size(layout, field))
		return op_error_new(0, REMEDY, "its %s or %s is impossible",
				    fields[field].offset_name,
				    fields[field].size_name);
	return NULL;
}

static struct op_error *parse(const char *text, struct odb_classic_layout *ret)
{
	uint32_t little_endian = 0;

	OP_TRY(need(text, "little_endian", &little_endian));
	*ret = odb_classic_layout_of(ODB_CLASSIC_1_0, !little_endian);
	OP_TRY(need(text, "sizeof_struct_opd_header", &ret->header_size));
	OP_TRY(need(text, "sizeof_odb_descr_t", &ret->description_size));
	OP_TRY(need(text, "sizeof_odb_node_t", &ret->node_size));
	for (int i = 0; i < ODB_CLASSIC_FIELDS; i++)
		OP_TRY(parse_field(text, i, ret));
	return NULL;
}

struct op_error *odb_classic_layout_read(const char *path,
					 struct odb_classic_layout *ret)
{
	OP_AUTO(close) int fd = op_open_regular(AT_FDCWD, path);
	OP_AUTO(free) char *text = NULL;
	int result = fd < 0 ? fd : op_read_all(fd, ABI_SIZE_MAX, &text, NULL);

	if (result < 0)
		return op_error_new(-result, REMEDY, "cannot read %s", path);
	return op_error_wrap(parse(text, ret), "cannot use %s", path);
}

bool odb_classic_layout_equal(const struct odb_classic_layout *a,
			      const struct odb_classic_layout *b)
{
	return a->header_size == b->header_size &&
	       a->description_size == b->description_size &&
	       a->node_size == b->node_size && a->big_endian == b->big_endian &&
	       memcmp(a->offsets, b->offsets, sizeof(a->offsets)) == 0 &&
	       memcmp(a->sizes, b->sizes, sizeof(a->sizes)) == 0;
}

uint64_t odb_classic_file_size(const struct odb_classic_layout *layout,
			       uint32_t slots)
{
	uint64_t slot_size =
		layout->node_size + layout->sizes[ODB_CLASSIC_NEXT];

	return layout->header_size + layout->description_size +
	       slots * slot_size;
}

/* Where the field has its byte of that @significance. */
static size_t byte_at(const struct odb_classic_layout *layout,
		      enum odb_classic_field field, uint32_t significance)
{
	return layout->offsets[field] +
	       (layout->big_endian ? layout->sizes[field] - 1 - significance :
				     significance);
}

uint64_t odb_classic_get(const struct odb_classic_layout *layout,
			 const uint8_t *part, enum odb_classic_field field)
{
	uint64_t value = 0;

	for (uint32_t i = layout->sizes[field]; i--;)
		value = value << 8 | part[byte_at(layout, field, i)];
	return value;
}

void odb_classic_set(const struct odb_classic_layout *layout, uint8_t *part,
		     enum odb_classic_field field, uint64_t value)
{
	for (uint32_t i = 0; i < layout->sizes[field]; i++, value >>= 8)
		part[byte_at(layout, field, i)] = value;
}
