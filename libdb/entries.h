/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The keys and counts of one group, as a stream of bits. */
#ifndef LIBDB_ENTRIES_H
#define LIBDB_ENTRIES_H

#include "libdb/bytes.h"
#include "libutil/tally.h"

/** Add @n counts, none of them 0, whose keys ascend. */
void odb_entries_add(struct odb_bytes *out, const struct op_count *counts,
		     size_t n);

/** How a group codes the widths of its numbers; see doc/oprofile-samples.5. */
struct odb_coding {
	unsigned int centre, gap_order, count_order;
};

/** The entries that are yet to be read. A copy reads them again. */
struct odb_entries {
	const uint8_t *bytes;
	size_t size;
	uint64_t position; /* in bits */
	uint64_t least_key;
	struct odb_coding coding;
};

struct odb_entries odb_entries_of(struct odb_cursor in);

/** Take the next entry. False at the end, which nonsense also is. */
bool odb_entries_next(struct odb_entries *entries, struct op_count *ret);

#define ODB_ENTRIES_BATCH 256

/** The same for many, which is faster. Returns how many; 0 at the end. */
size_t odb_entries_take(struct odb_entries *entries,
			struct op_count counts[ODB_ENTRIES_BATCH]);

/** Add all @entries to @tally. False without memory. */
OP_MUST_CHECK bool odb_entries_tally(struct odb_entries entries,
				     struct op_tally *tally);

#endif
