/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where a classic sample file has its fields, which depends on the machine. */
#ifndef LIBDB_CLASSIC_LAYOUT_H
#define LIBDB_CLASSIC_LAYOUT_H

#include <stdbool.h>
#include <stdint.h>

#include "libutil/error.h"

#define ODB_CLASSIC_ABI_FILE "abi"

enum odb_classic_version {
	ODB_CLASSIC_0_9_4 = 0x11,
	ODB_CLASSIC_0_9_8 = 0x12,
	ODB_CLASSIC_1_0 = 0x13,
};

enum odb_classic_field {
	/* Of the header: */
	ODB_CLASSIC_VERSION,
	ODB_CLASSIC_CPU_TYPE,
	ODB_CLASSIC_EVENT,
	ODB_CLASSIC_UNIT_MASK,
	ODB_CLASSIC_COUNT,
	ODB_CLASSIC_IS_KERNEL,
	ODB_CLASSIC_CPU_SPEED, /* the bits of a double, in MHz */
	ODB_CLASSIC_MTIME,
	ODB_CLASSIC_CALLEE_IS_KERNEL,
	ODB_CLASSIC_START,
	ODB_CLASSIC_CALLEE_START,
	/* Of the table's description: */
	ODB_CLASSIC_SLOTS,
	ODB_CLASSIC_USED,
	/* Of a node: */
	ODB_CLASSIC_KEY,
	ODB_CLASSIC_VALUE,
	ODB_CLASSIC_NEXT,
	ODB_CLASSIC_FIELDS
};

#define ODB_CLASSIC_HEADER_FIELDS ODB_CLASSIC_SLOTS

/** A file is a header, a description, and then a node and a chain per slot. */
struct odb_classic_layout {
	uint32_t header_size, description_size, node_size;
	uint32_t offsets[ODB_CLASSIC_FIELDS], sizes[ODB_CLASSIC_FIELDS];
	bool big_endian;
};

/** The layout of @version on a 64-bit machine of that byte order. */
struct odb_classic_layout odb_classic_layout_of(unsigned int version,
						bool big_endian);

/**
 * Read the abi file @path. Each field of *@ret lies within its part. The
 * error's code is ENOENT if there is no such file.
 */
OP_MUST_CHECK struct op_error *
odb_classic_layout_read(const char *path, struct odb_classic_layout *ret);

bool odb_classic_layout_equal(const struct odb_classic_layout *a,
			      const struct odb_classic_layout *b);

/** The length of a file that has @slots. */
uint64_t odb_classic_file_size(const struct odb_classic_layout *layout,
			       uint32_t slots);

/** A field of the header, description or node that begins at @part. */
uint64_t odb_classic_get(const struct odb_classic_layout *layout,
			 const uint8_t *part, enum odb_classic_field field);
void odb_classic_set(const struct odb_classic_layout *layout, uint8_t *part,
		     enum odb_classic_field field, uint64_t value);

#endif
