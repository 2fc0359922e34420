/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "libdb/classic/file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>

#include "libutil/file.h"

#define MAGIC "DAE\n"
#define MAGIC_SIZE 4
#define VERSION_END 8
#define FILE_SIZE_MAX (1ULL << 31)
#define SLOTS_MIN 128U
#define SLOTS_MAX (1U << 26)

struct table {
	struct odb_classic_layout layout;
	const uint8_t *bytes;
	size_t size;
};

static size_t nodes_start(const struct odb_classic_layout *layout)
{
	return odb_classic_file_size(layout, 0);
}

/* 0 if the file ends before the description does. */
static uint64_t described(const struct table *table,
			  enum odb_classic_field field)
{
	const struct odb_classic_layout *layout = &table->layout;

	if (table->size < nodes_start(layout))
		return 0;
	return odb_classic_get(layout, table->bytes + layout->header_size,
			       field);
}

static bool is_slot_count(uint64_t slots)
{
	return slots && slots <= SLOTS_MAX && !(slots & (slots - 1));
}

static bool fits(const struct table *table)
{
	uint64_t slots = described(table, ODB_CLASSIC_SLOTS);

	return is_slot_count(slots) &&
	       odb_classic_file_size(&table->layout, slots) == table->size;
}

static struct op_error *choose_layout(struct table *table,
				      const struct odb_classic_layout *abi)
{
	if (table->size < VERSION_END)
		return op_error_new(0, NULL, "it is cut short");
	if (memcmp(table->bytes, MAGIC, MAGIC_SIZE) != 0)
		return op_error_new(0, NULL, "it is no classic sample file");

	uint32_t version = odb_load(table->bytes + MAGIC_SIZE, 4);
	bool big_endian = version > UINT16_MAX;
	if (big_endian)
		version = __builtin_bswap32(version);
	if (version < ODB_CLASSIC_0_9_4 || version > ODB_CLASSIC_1_0)
		return op_error_new(0, NULL, "its version, %#x, is unknown",
				    version);

	table->layout = odb_classic_layout_of(version, big_endian);
	if (abi && abi->big_endian == big_endian) {
		struct table foreign = { *abi, table->bytes, table->size };

		if (fits(&foreign) || !fits(table))
			*table = foreign;
	}
	return table->size < nodes_start(&table->layout) ?
		       op_error_new(0, NULL, "it is cut short") :
		       NULL;
}

/* The length of the file stands in for a damaged number. 0 if neither tells. */
static uint64_t slot_count(const struct table *table)
{
	const struct odb_classic_layout *layout = &table->layout;
	uint64_t slots = described(table, ODB_CLASSIC_SLOTS);

	for (uint32_t n = 1; n <= SLOTS_MAX; n *= 2)
		if (odb_classic_file_size(layout, n) == table->size)
			return n;
	return is_slot_count(slots) ? slots : 0;
}

static const char *fault_of(const struct table *table, uint64_t slots)
{
	uint64_t used = described(table, ODB_CLASSIC_USED);

	if (slots && odb_classic_file_size(&table->layout, slots) > table->size)
		return "cut short";
	return fits(table) && used && used <= slots ? NULL : "damaged";
}

/* There is no checksum: a link that leaves the table is all that can show. */
static struct op_error *read_nodes(const struct table *table,
				   struct odb_classic_file *file)
{
	const struct odb_classic_layout *layout = &table->layout;
	const uint8_t *nodes = table->bytes + nodes_start(layout);
	uint64_t whole =
		(table->size - nodes_start(layout)) / layout->node_size;
	uint64_t slots = slot_count(table);
	uint64_t used = described(table, ODB_CLASSIC_USED) ?: slots;
	uint64_t end = OP_MIN(used, OP_MIN(slots, whole));

	file->fault = fault_of(table, slots);
	for (uint64_t i = 1; i < end; i++) {
		const uint8_t *node = nodes + i * layout->node_size;
		uint64_t key = odb_classic_get(layout, node, ODB_CLASSIC_KEY);
		uint64_t n = odb_classic_get(layout, node, ODB_CLASSIC_VALUE);

		if (odb_classic_get(layout, node, ODB_CLASSIC_NEXT) >= slots)
			file->fault = "damaged";
		else if (n && !op_tally_add(&file->counts, key, n))
			return op_error_nomem();
	}
	return NULL;
}

/* It is read, not mapped: a recorder may truncate it at any time. */
struct op_error *odb_classic_file_read(const char *path,
				       const struct odb_classic_layout *abi,
				       struct odb_classic_file *file)
{
	OP_AUTO(close) int fd = op_open_regular(AT_FDCWD, path);
	OP_AUTO(free) char *bytes = NULL;
	struct table table = { 0 };
	int result =
		fd < 0 ? fd :
			 op_read_all(fd, FILE_SIZE_MAX, &bytes, &table.size);
	if (result < 0)
		return op_error_new(-result, NULL, "cannot read %s", path);

	table.bytes = (const uint8_t *)bytes;
	OP_TRY(op_error_wrap(choose_layout(&table, abi), "cannot read %s",
			     path));
	for (int i = 0; i < ODB_CLASSIC_HEADER_FIELDS; i++)
		file->header[i] =
			odb_classic_get(&table.layout, table.bytes, i);
	return read_nodes(&table, file);
}

struct op_error *odb_classic_file_fault(const struct odb_classic_file *file,
					const char *path)
{
	if (!file->fault)
		return NULL;
	return op_error_new(0, "only its sound parts are used", "%s is %s",
			    path, file->fault);
}

struct encoder {
	const struct odb_classic_layout *layout;
	uint8_t *nodes, *chains;
	uint32_t slots, used;
};

static void add_node(struct encoder *encoder, uint64_t key, uint32_t count)
{
	const struct odb_classic_layout *layout = encoder->layout;
	uint8_t *node =
		encoder->nodes + (size_t)encoder->used * layout->node_size;
	uint32_t folded = key ^ key >> 32;
	size_t chain = (folded ^ folded >> 8) & (encoder->slots - 1);
	/* A chain's head is coded like a node's link. */
	uint8_t *head = encoder->chains +
			chain * layout->sizes[ODB_CLASSIC_NEXT] -
			layout->offsets[ODB_CLASSIC_NEXT];

	odb_classic_set(layout, node, ODB_CLASSIC_KEY, key);
	odb_classic_set(layout, node, ODB_CLASSIC_VALUE, count);
	odb_classic_set(layout, node, ODB_CLASSIC_NEXT,
			odb_classic_get(layout, head, ODB_CLASSIC_NEXT));
	odb_classic_set(layout, head, ODB_CLASSIC_NEXT, encoder->used++);
}

/* A count that is too large for one node takes several. */
static uint64_t slots_for(const struct op_tally *counts)
{
	uint64_t nodes = 1, slots = SLOTS_MIN;

	op_tally_for_each(at, counts)
		nodes += (at->count - 1) / UINT32_MAX + 1;
	while (slots < nodes && slots <= SLOTS_MAX)
		slots *= 2;
	return slots;
}

static void add_nodes(struct encoder *encoder, const struct op_tally *counts)
{
	op_tally_for_each(at, counts) {
		uint64_t left = at->count;

		for (; left > UINT32_MAX; left -= UINT32_MAX)
			add_node(encoder, at->key, UINT32_MAX);
		add_node(encoder, at->key, left);
	}
}

struct op_error *
odb_classic_file_encode(const struct odb_classic_file *file,
			const struct odb_classic_layout *layout,
			struct odb_bytes *out)
{
	uint64_t slots = slots_for(&file->counts);
	if (slots > SLOTS_MAX)
		return op_error_new(EFBIG, NULL, "cannot hold so many counts");

	out->count = out->room = odb_classic_file_size(layout, slots);
	out->at = calloc(1, out->room);
	if (!out->at)
		return op_error_nomem();

	uint8_t *description = out->at + layout->header_size;
	uint8_t *nodes = out->at + nodes_start(layout);
	struct encoder encoder = { layout, nodes,
				   nodes + slots * layout->node_size, slots,
				   1 };
	memcpy(out->at, MAGIC, MAGIC_SIZE);
	for (int i = 0; i < ODB_CLASSIC_HEADER_FIELDS; i++)
		odb_classic_set(layout, out->at, i, file->header[i]);
	add_nodes(&encoder, &file->counts);
	odb_classic_set(layout, description, ODB_CLASSIC_SLOTS, slots);
	odb_classic_set(layout, description, ODB_CLASSIC_USED, encoder.used);
	return NULL;
}

void odb_classic_file_release(struct odb_classic_file *file)
{
	op_tally_release(&file->counts);
}
