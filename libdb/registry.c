/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "libdb/registry.h"

#include <errno.h>

#include "libdb/fields.h"
#include "libdb/segments.h"
#include "libop/copy_name.h"
#include "libutil/text.h"

/* What makes an image or event the same one: all but its id and its notes. */
static struct odb_bytes content_of(enum odb_kind kind, const void *record)
{
	struct odb_bytes key = { 0 };

	odb_bytes_varint(&key, kind);
	if (kind == ODB_KIND_IMAGES) {
		struct odb_image image = *(const struct odb_image *)record;

		image.id = 0;
		image.copy = image.symbols = image.problem = NULL;
		odb_record_add(&key, kind, &image);
	} else {
		struct odb_event event = *(const struct odb_event *)record;

		event.id = 0;
		odb_record_add(&key, kind, &event);
	}
	return key;
}

/* Files with one identity are two images if their copies prove to differ. */
static struct odb_bytes key_of(const struct odb_registry *registry,
			       enum odb_kind kind, const void *record)
{
	struct odb_bytes key = content_of(kind, record);
	if (kind != ODB_KIND_IMAGES || key.failed)
		return key;

	const struct odb_known *known =
		op_map_get(&registry->by_content, key.at, key.count);
	const struct odb_image *image = record,
			       *first = known ? known->record : NULL;
	struct op_contents contents;
	if (first && op_copies_differ(first->copy, image->copy) &&
	    op_copy_name_parse(image->copy, &contents))
		for (size_t i = 0; i < OP_HASH_SIZE; i++)
			odb_bytes_varint(&key, contents.hash[i]);
	return key;
}

/* *@ret is NULL if there is no such record. False without memory. */
static bool find_same(const struct odb_registry *registry, enum odb_kind kind,
		      const void *record, const void **ret)
{
	OP_AUTO(odb_bytes_release)
	struct odb_bytes key = key_of(registry, kind, record);
	if (key.failed)
		return false;

	const struct odb_known *known =
		op_map_get(&registry->by_content, key.at, key.count);
	*ret = known ? known->record : NULL;
	return true;
}

static bool remember(void *context, enum odb_kind kind, void *taken)
{
	struct odb_registry *registry = context;
	OP_AUTO(free) void *record = taken;
	OP_AUTO(odb_bytes_release)
	struct odb_bytes key = key_of(registry, kind, record);
	const uint64_t id[] = { kind, odb_record_id(record) };
	struct odb_known *known =
		op_map_ensure(&registry->by_id, id, sizeof(id), sizeof(*known));

	if (!known || key.failed ||
	    !op_map_put(&registry->by_content, key.at, key.count, known))
		return false;
	free(known->record);
	known->record = OP_MOVE(record);
	known->version++;
	known->live = true;
	return true;
}

static bool learn(void *context, enum odb_kind kind, void *record)
{
	struct odb_registry *registry = context;

	return kind == ODB_KIND_LABELS ?
		       odb_catalog_take(&registry->labels, kind, record) :
		       remember(registry, kind, record);
}

static struct op_error *load_file(struct odb_registry *registry,
				  const struct odb_folder *folder,
				  const struct odb_file *file)
{
	const struct odb_record_sink sink = { 1 << ODB_KIND_IMAGES |
						      1 << ODB_KIND_EVENTS |
						      1 << ODB_KIND_LABELS,
					      learn, registry };
	OP_AUTO(odb_unmap) struct odb_cursor bytes = { 0 };
	int result = odb_folder_map(folder, file->name, file->length, &bytes);
	/* What damage took is simply put again, under a new id. */
	bool damaged = false;

	if (result != -ENOENT)
		OP_TRY(odb_folder_error(folder, result, "read", file->name));
	return odb_records_read(bytes, &sink, &damaged) ? NULL :
							  op_error_nomem();
}

static struct op_error *load_segment(struct odb_registry *registry,
				     const struct odb_folder *folder,
				     size_t index)
{
	const struct odb_commit *commit = registry->commit;

	op_vec_for_each(file, &commit->files)
		if ((*file)->role == ODB_ROLE_TABLES &&
		    odb_segment_of(commit, *file) == index)
			OP_TRY(load_file(registry, folder, *file));
	return NULL;
}

static void free_known(void *known)
{
	free(((struct odb_known *)known)->record);
	free(known);
}

static void age_records(struct odb_registry *registry)
{
	op_map_for_each(entry, &registry->by_content)
		if (!((struct odb_known *)entry->value)->live)
			op_map_remove(&registry->by_content, entry->key,
				      entry->key_size);
	op_map_for_each(entry, &registry->by_id) {
		struct odb_known *known = entry->value;

		if (known->live)
			known->live = false;
		else
			free_known(op_map_remove(&registry->by_id, entry->key,
						 entry->key_size));
	}
}

struct op_error *odb_registry_load(struct odb_registry *registry,
				   const struct odb_folder *folder)
{
	size_t live = registry->commit->segments.count;

	if (live)
		OP_TRY(load_segment(registry, folder, live - 1));
	age_records(registry);
	return load_segment(registry, folder, live);
}

const struct odb_known *odb_registry_find(const struct odb_registry *registry,
					  enum odb_kind kind, uint64_t id)
{
	const uint64_t key[] = { kind, id };
	const struct odb_known *known =
		op_map_get(&registry->by_id, key, sizeof(key));

	return known && known->record ? known : NULL;
}

bool odb_registry_queue(struct odb_registry *registry, enum odb_kind kind,
			const void *record)
{
	struct odb_bytes *list = &registry->waiting[kind];
	size_t mark = list->count;

	odb_record_add(list, kind, record);
	return odb_bytes_settle(list, mark);
}

static bool define(struct odb_registry *registry, enum odb_kind kind,
		   const void *record)
{
	if (!odb_registry_queue(registry, kind, record))
		return false;

	void *copy = odb_record_copy(kind, record);
	return copy && remember(registry, kind, copy);
}

/* Each segment has the records that it uses, so that older ones can go. */
static bool renew(struct odb_registry *registry, enum odb_kind kind,
		  uint64_t id)
{
	const struct odb_known *known = odb_registry_find(registry, kind, id);

	return known->live || define(registry, kind, known->record);
}

/* A copy or symbols also end the problem that there was without them. */
static bool update_image(struct odb_registry *registry,
			 const struct odb_image *old, struct odb_image merged)
{
	if (!merged.copy && !merged.symbols && !merged.problem)
		return true;
	if (!merged.copy)
		merged.copy = old->copy;
	if (!merged.symbols)
		merged.symbols = old->symbols;
	if (op_text_equal(merged.copy, old->copy) &&
	    op_text_equal(merged.symbols, old->symbols) &&
	    op_text_equal(merged.problem, old->problem))
		return true;
	return define(registry, ODB_KIND_IMAGES, &merged);
}

bool odb_registry_image(struct odb_registry *registry, struct odb_image *image)
{
	const void *old;

	if (!find_same(registry, ODB_KIND_IMAGES, image, &old))
		return false;
	image->id = old ? odb_record_id(old) :
			  ++registry->commit->state.last_image;
	return old ? update_image(registry, old, *image) &&
			       renew(registry, ODB_KIND_IMAGES, image->id) :
		     define(registry, ODB_KIND_IMAGES, image);
}

bool odb_registry_event(struct odb_registry *registry, struct odb_event *event)
{
	const void *old;

	if (!find_same(registry, ODB_KIND_EVENTS, event, &old))
		return false;
	event->id = old ? odb_record_id(old) :
			  ++registry->commit->state.last_event;
	return old ? renew(registry, ODB_KIND_EVENTS, event->id) :
		     define(registry, ODB_KIND_EVENTS, event);
}

bool odb_registry_thread(struct odb_registry *registry,
			 struct odb_thread *thread)
{
	/* A record that replaces another must displace its arguments too. */
	bool has_arguments = thread->arguments || thread->id;

	if (!thread->id)
		thread->id = ++registry->commit->state.last_thread;

	const struct odb_arguments arguments = { thread->id,
						 thread->arguments };
	return odb_registry_queue(registry, ODB_KIND_THREADS, thread) &&
	       (!has_arguments ||
		odb_registry_queue(registry, ODB_KIND_ARGUMENTS, &arguments));
}

/* The latest interval lives in the commit, until another takes its place. */
bool odb_registry_interval(struct odb_registry *registry,
			   struct odb_interval *interval)
{
	struct odb_commit *commit = registry->commit;
	struct odb_interval *latest = commit->interval;

	if (!interval->id)
		interval->id = ++commit->state.last_interval;
	if (latest && interval->id < latest->id)
		return odb_registry_queue(registry, ODB_KIND_INTERVALS,
					  interval);
	if (latest && interval->id > latest->id &&
	    !odb_registry_queue(registry, ODB_KIND_INTERVALS, latest))
		return false;

	struct odb_interval *copy =
		odb_record_copy(ODB_KIND_INTERVALS, interval);
	if (!copy)
		return false;
	free(latest);
	commit->interval = copy;
	return true;
}

bool odb_registry_label(struct odb_registry *registry,
			const struct odb_label *label)
{
	void *copy = odb_record_copy(ODB_KIND_LABELS, label);

	return copy && learn(registry, ODB_KIND_LABELS, copy) &&
	       odb_registry_queue(registry, ODB_KIND_LABELS, label);
}

bool odb_registry_cut(struct odb_registry *registry)
{
	age_records(registry);
	op_map_for_each(entry, &registry->labels.records[ODB_KIND_LABELS])
		if (!odb_registry_queue(registry, ODB_KIND_LABELS,
					entry->value))
			return false;
	return true;
}

void odb_registry_settle(struct odb_registry *registry)
{
	for (int kind = 0; kind < ODB_RECORD_KINDS; kind++)
		odb_bytes_release(&registry->waiting[kind]);
}

void odb_registry_release(struct odb_registry *registry)
{
	odb_registry_settle(registry);
	odb_catalog_release(&registry->labels);
	op_map_release(&registry->by_content, NULL);
	op_map_release(&registry->by_id, free_known);
}
