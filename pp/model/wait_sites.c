/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/model/wait_sites.h"

#include "libutil/text.h"
#include "pp/model/load_frames.h"

/* __schedule() and schedule(), with which a kernel thread's stack ends. */
#define SCHEDULER_FRAMES 2

/* The stored waits of one image, application, event, thread and CPU. */
struct owner {
	struct odb_group like; /* its times are around them all */
	struct op_tally stored, moved; /* by offset */
};

struct mover {
	struct odb_session *db;
	const struct odb_scan *scan;
	const struct odb_frame **call;
	struct op_map owners;
	struct odb_bytes entries;
};

static bool is_system_library(const struct odb_image *image)
{
	static const char *const prefixes[] = {
		"libc.so", "libc-2.",	  "libpthread.", "libpthread-2.",
		"librt.",  "librt-2.",	  "ld-linux",	 "ld-musl",
		"libaio.", "liburing.so", "libstdc++.",	 "libc++.",
	};
	const char *name = op_base_name(image->path);

	for (size_t i = 0; i < OP_COUNT(prefixes); i++)
		if (op_skip_prefix(name, prefixes[i]))
			return true;
	return image->kind == ODB_IMAGE_VDSO;
}

struct pp_wait_site pp_wait_site_of(const struct odb_session *db,
				    const struct odb_group *group,
				    uint32_t node)
{
	uint32_t in_kernel = node, call = 0;

	for (unsigned int depth = 0;
	     node && group->frames[node - 1].kind != ODB_FRAME_CUT;
	     node = group->frames[node - 1].parent, depth++) {
		const struct odb_image *image =
			odb_session_image(db, group->frames[node - 1].image);

		if (is_system_library(image))
			call = node;
		else if (!odb_image_is_kernel(image))
			return (struct pp_wait_site){ node, call };
		else if (depth <= SCHEDULER_FRAMES)
			in_kernel = node;
	}
	return (struct pp_wait_site){ .node = call ?: in_kernel };
}

static struct op_error *visit_one(struct mover *mover, struct odb_group group,
				  struct op_count count)
{
	mover->entries.count = 0;
	odb_entries_add(&mover->entries, &count, 1);
	if (mover->entries.failed)
		return op_error_nomem();
	group.kind = ODB_SAMPLES;
	group.entries = odb_entries_of(
		odb_cursor_of(mover->entries.at, mover->entries.count));
	return mover->scan->visit(mover->scan->context, &group);
}

static struct op_error *hold_back(void *context, struct odb_group *group)
{
	struct mover *mover = context;
	if (!odb_event_is_wait(group->event) ||
	    !(group->separate & ODB_STACKED))
		return mover->scan->visit(mover->scan->context, group);

	struct pp_owner_key key = pp_owner_key_of(group, group->image->id);
	struct owner *owner = op_map_ensure(&mover->owners, &key, sizeof(key),
					    sizeof(*owner));
	if (!owner)
		return op_error_nomem();
	if (!owner->like.event)
		owner->like = *group;
	owner->like.start_ms = OP_MIN(owner->like.start_ms, group->start_ms);
	owner->like.end_ms = OP_MAX(owner->like.end_ms, group->end_ms);
	for (struct op_count count; odb_group_next(group, &count);)
		if (!op_tally_add(&owner->stored, count.key, count.count))
			return op_error_nomem();
	return NULL;
}

static uint64_t unmoved(const struct owner *owner, uint64_t offset)
{
	return op_tally_get(&owner->stored, offset) -
	       op_tally_get(&owner->moved, offset);
}

static struct op_error *move_stack(struct mover *mover,
				   const struct odb_group *group,
				   struct op_count count)
{
	const struct odb_frame *inner = &group->frames[count.key - 1];
	struct pp_owner_key key = pp_owner_key_of(group, inner->image);
	struct owner *owner = op_map_get(&mover->owners, &key, sizeof(key));
	uint64_t left = owner ? unmoved(owner, inner->offset) : 0;
	if (!left || inner->kind == ODB_FRAME_CUT)
		return NULL;

	struct pp_wait_site site = pp_wait_site_of(mover->db, group, count.key);
	const struct odb_frame *frame = &group->frames[site.node - 1];
	struct odb_group there = owner->like;

	there.image = odb_session_image(mover->db, frame->image);
	there.start_ms = group->start_ms;
	there.end_ms = group->end_ms;
	count = (struct op_count){ pp_stored_offset(frame),
				   OP_MIN(count.count, left) };
	*mover->call = site.call ? &group->frames[site.call - 1] : NULL;
	return op_tally_add(&owner->moved, inner->offset, count.count) ?
		       visit_one(mover, there, count) :
		       op_error_nomem();
}

static struct op_error *move_group(void *context, struct odb_group *group)
{
	if (odb_event_is_wait(group->event))
		for (struct op_count count; odb_group_next(group, &count);)
			OP_TRY(move_stack(context, group, count));
	return NULL;
}

static struct op_error *visit_unmoved(struct mover *mover,
				      const struct owner *owner)
{
	op_tally_for_each(slot, &owner->stored) {
		struct op_count left = { slot->key, unmoved(owner, slot->key) };

		if (left.count)
			OP_TRY(visit_one(mover, owner->like, left));
	}
	return NULL;
}

static void free_owner(void *value)
{
	struct owner *owner = value;

	op_tally_release(&owner->stored);
	op_tally_release(&owner->moved);
	free(owner);
}

static void release_mover(struct mover *mover)
{
	op_map_release(&mover->owners, free_owner);
	odb_bytes_release(&mover->entries);
}
OP_DEFINE_AUTO_VALUE(struct mover, release_mover)

struct op_error *pp_wait_sites_scan(struct odb_session *db,
				    const struct odb_scan *scan,
				    const struct odb_frame **call)
{
	OP_AUTO(release_mover)
	struct mover mover = { .db = db, .scan = scan, .call = call };
	struct odb_scan own = *scan;

	*call = NULL;
	own.visit = hold_back;
	own.context = &mover;
	OP_TRY(odb_session_scan(db, &own));
	if (!mover.owners.count)
		return NULL;

	own.kinds = 1 << ODB_STACKS;
	own.visit = move_group;
	OP_TRY(odb_session_scan(db, &own));
	*call = NULL;
	op_map_for_each(entry, &mover.owners)
		OP_TRY(visit_unmoved(&mover, entry->value));
	return NULL;
}
