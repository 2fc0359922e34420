/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The writer's records: their ids, and those that await a commit. */
#ifndef LIBDB_REGISTRY_H
#define LIBDB_REGISTRY_H

#include "libdb/catalog.h"
#include "libdb/commit.h"
#include "libutil/map.h"

/** An image or an event. Threads are too many to remember. */
struct odb_known {
	void *record;
	uint64_t version; /* from 1; it rises when the record is replaced */
	bool live; /* the live segment has it, or soon will */
};

struct odb_registry {
	struct odb_commit
		*commit; /* has the last ids and the latest interval */
	struct op_map by_id; /* struct odb_known, which it owns */
	struct op_map by_content;
	struct odb_catalog labels; /* each new segment repeats them */
	struct odb_bytes waiting[ODB_RECORD_KINDS]; /* lists of records */
};

/** Learn the images, events and labels of the last two segments. */
OP_MUST_CHECK struct op_error *
odb_registry_load(struct odb_registry *registry,
		  const struct odb_folder *folder);

/** The image or event with @id, or NULL. */
const struct odb_known *odb_registry_find(const struct odb_registry *registry,
					  enum odb_kind kind, uint64_t id);

/* These do the work of their like in writer.h. False without memory. */
bool odb_registry_image(struct odb_registry *registry, struct odb_image *image);
bool odb_registry_event(struct odb_registry *registry, struct odb_event *event);
bool odb_registry_thread(struct odb_registry *registry,
			 struct odb_thread *thread);
bool odb_registry_interval(struct odb_registry *registry,
			   struct odb_interval *interval);
bool odb_registry_label(struct odb_registry *registry,
			const struct odb_label *label);

/**
 * Begin a segment, which has only the labels. Records that the last one did not
 * use are forgotten. False without memory.
 */
bool odb_registry_cut(struct odb_registry *registry);

/** Let @record await the next commit. False without memory. */
bool odb_registry_queue(struct odb_registry *registry, enum odb_kind kind,
			const void *record);

/** Forget the waiting records, which are now committed. */
void odb_registry_settle(struct odb_registry *registry);

void odb_registry_release(struct odb_registry *registry);

#endif
