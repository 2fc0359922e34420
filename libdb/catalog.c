/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "libdb/catalog.h"

#include <string.h>

#include "libdb/fields.h"

static bool replace(struct op_map *map, const void *key, size_t key_size,
		    void *record)
{
	void *earlier = op_map_get(map, key, key_size);
	bool ok = op_map_put(map, key, key_size, record);

	free(ok ? earlier : record);
	return ok;
}

bool odb_catalog_take(void *context, enum odb_kind kind, void *record)
{
	struct op_map *map = &((struct odb_catalog *)context)->records[kind];
	struct odb_image *image = record;
	const struct odb_label *label = record;

	if (kind == ODB_KIND_LABELS)
		return replace(map, label->key, strlen(label->key), record);
	/* What the offsets of a later release's kind mean is not known. */
	if (kind == ODB_KIND_IMAGES && image->kind > ODB_IMAGE_KERNEL_CODE)
		image->kind = ODB_IMAGE_UNKNOWN;

	uint64_t id = kind == ODB_KIND_MARKS ? map->count :
					       odb_record_id(record);
	return replace(map, &id, sizeof(id), record);
}

void *odb_catalog_find(const struct odb_catalog *catalog, enum odb_kind kind,
		       uint64_t id)
{
	return op_map_get(&catalog->records[kind], &id, sizeof(id));
}

void *odb_catalog_need(struct odb_catalog *catalog, enum odb_kind kind,
		       uint64_t id)
{
	void *record = odb_catalog_find(catalog, kind, id);
	if (record)
		return record;

	OP_AUTO(free) uint64_t *blank = calloc(1, odb_schemas[kind].size);
	if (!blank)
		return NULL;
	*blank = id;
	record = odb_record_copy(kind, blank);
	return record && odb_catalog_take(catalog, kind, record) ? record :
								   NULL;
}

static bool attach_arguments(struct odb_catalog *catalog)
{
	op_map_for_each(entry, &catalog->records[ODB_KIND_ARGUMENTS]) {
		const struct odb_arguments *arguments = entry->value;
		struct odb_thread *thread = odb_catalog_need(
			catalog, ODB_KIND_THREADS, arguments->id);

		if (!thread)
			return false;
		thread->arguments = arguments->text;
	}
	return true;
}

static int by_id(const void *a, const void *b)
{
	return OP_COMPARE(odb_record_id(*(const void *const *)a),
			  odb_record_id(*(const void *const *)b));
}

static int by_key(const void *a, const void *b)
{
	return strcmp((*(const struct odb_label *const *)a)->key,
		      (*(const struct odb_label *const *)b)->key);
}

/* Marks stay in the order in which they were put. */
static bool list_marks(struct odb_catalog *catalog)
{
	for (size_t i = 0; i < catalog->records[ODB_KIND_MARKS].count; i++)
		if (!op_vec_push(&catalog->tables.marks,
				 odb_catalog_find(catalog, ODB_KIND_MARKS, i)))
			return false;
	return true;
}

/* A new array of the values of @map, in order. NULL without memory. */
static void *sorted(const struct op_map *map, size_t *count,
		    int (*compare)(const void *, const void *))
{
	void **records = calloc(map->count + 1, sizeof(void *));
	if (!records)
		return NULL;

	op_map_for_each(entry, map)
		records[(*count)++] = entry->value;
	qsort(records, *count, sizeof(void *), compare);
	return records;
}

bool odb_catalog_list(struct odb_catalog *catalog)
{
	const struct op_map *records = catalog->records;
	struct odb_tables *t = &catalog->tables;

	if (!attach_arguments(catalog) || !list_marks(catalog))
		return false;
	t->images.at =
		sorted(&records[ODB_KIND_IMAGES], &t->images.count, by_id);
	t->events.at =
		sorted(&records[ODB_KIND_EVENTS], &t->events.count, by_id);
	t->threads.at =
		sorted(&records[ODB_KIND_THREADS], &t->threads.count, by_id);
	t->intervals.at = sorted(&records[ODB_KIND_INTERVALS],
				 &t->intervals.count, by_id);
	t->labels.at =
		sorted(&records[ODB_KIND_LABELS], &t->labels.count, by_key);
	return t->images.at && t->events.at && t->threads.at &&
	       t->intervals.at && t->labels.at;
}

void odb_catalog_release(struct odb_catalog *catalog)
{
	for (int kind = 0; kind < ODB_RECORD_KINDS; kind++)
		op_map_release(&catalog->records[kind], free);
	op_vec_release(&catalog->tables.images);
	op_vec_release(&catalog->tables.events);
	op_vec_release(&catalog->tables.threads);
	op_vec_release(&catalog->tables.intervals);
	op_vec_release(&catalog->tables.labels);
	op_vec_release(&catalog->tables.marks);
}
