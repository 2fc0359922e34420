/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Walks over the counts of a session. */
#include "libdb/counts.h"
#include "libdb/reader.h"
#include "libdb/segments.h"
#include "libutil/progress.h"

struct known_tree {
	struct odb_tree nodes;
	uint64_t number; /* unlike the stored one, unique across files */
};

/* A scan keeps about so much of the files in memory. */
#define STRIDE_BYTES (256 << 10)

/* The scan of one file. */
struct walk {
	const struct odb_snapshot *snapshot;
	uint64_t bytes_before, bytes_total; /* of the files that it wants */
	const struct odb_scan *scan;
	struct odb_catalog *catalog;
	struct op_map trees; /* struct known_tree, by stored number */
	uint64_t last_tree;
	bool damaged;
};

bool odb_group_next(struct odb_group *group, struct op_count *ret)
{
	return odb_entries_next(&group->entries, ret);
}

static bool wants(const struct odb_scan *scan, enum odb_counts_kind kind)
{
	return scan->kinds >> kind & 1;
}

/* A span leaves out its end, unless that is all it has. */
static bool overlaps(const struct odb_scan *scan, uint64_t start_ms,
		     uint64_t end_ms)
{
	return (end_ms > scan->since_ms || start_ms >= scan->since_ms) &&
	       (!scan->until_ms || start_ms < scan->until_ms);
}

static bool out_of_time(const void *scan, struct odb_block block)
{
	if (!odb_block_holds_counts(block))
		return false;

	struct odb_counts_head head = odb_counts_head_take(&block.payload);
	return !block.payload.bad &&
	       !overlaps(scan, head.start_ms, head.end_ms);
}

static struct op_error *read_frames(struct walk *walk, struct odb_cursor in)
{
	uint64_t stored = odb_take_varint(&in);
	struct known_tree *tree = op_map_ensure(&walk->trees, &stored,
						sizeof(stored), sizeof(*tree));
	if (!tree)
		return op_error_nomem();
	if (!tree->number)
		tree->number = ++walk->last_tree;

	size_t known = tree->nodes.count;
	if (!odb_frames_take(&in, &tree->nodes))
		return op_error_nomem();
	walk->damaged |= in.bad;
	for (size_t i = known; i < tree->nodes.count; i++) {
		uint64_t image = tree->nodes.at[i].image;

		if (image &&
		    !odb_catalog_need(walk->catalog, ODB_KIND_IMAGES, image))
			return op_error_nomem();
	}
	return NULL;
}

static bool keys_are_nodes(struct odb_group group)
{
	for (struct op_count count; odb_group_next(&group, &count);)
		if (!count.key || count.key > group.frame_count)
			return false;
	return true;
}

/* Fill in what the groups of a block share. False without memory. */
static bool describe_block(struct walk *walk,
			   const struct odb_counts_head *head,
			   struct odb_group *group)
{
	const struct known_tree *tree =
		op_map_get(&walk->trees, &head->callee, sizeof(head->callee));

	group->start_ms = head->start_ms;
	group->end_ms = head->end_ms;
	group->separate = (unsigned int)head->separate;
	if (group->kind == ODB_STACKS && tree) {
		group->frames = tree->nodes.at;
		group->frame_count = tree->nodes.count;
		group->tree = tree->number;
	} else if (group->kind == ODB_ARCS) {
		group->callee = odb_catalog_need(walk->catalog, ODB_KIND_IMAGES,
						 head->callee);
	}
	group->image =
		odb_catalog_need(walk->catalog, ODB_KIND_IMAGES, head->image);
	return group->image && (group->callee || group->kind != ODB_ARCS);
}

static struct op_error *visit_group(struct walk *walk,
				    const struct odb_group_head *head,
				    struct odb_group group)
{
	struct odb_catalog *catalog = walk->catalog;

	group.cpu = head->cpu;
	group.event = odb_catalog_need(catalog, ODB_KIND_EVENTS, head->event);
	group.application =
		odb_catalog_need(catalog, ODB_KIND_IMAGES, head->application);
	if (head->thread)
		group.thread = odb_catalog_need(catalog, ODB_KIND_THREADS,
						head->thread);
	if (!group.event || !group.application ||
	    (head->thread && !group.thread))
		return op_error_nomem();
	if (group.kind == ODB_STACKS && !keys_are_nodes(group)) {
		walk->damaged = true;
		return NULL;
	}
	return walk->scan->visit(walk->scan->context, &group);
}

static struct op_error *read_counts(struct walk *walk, struct odb_block block)
{
	struct odb_group group = { .kind = block.kind - ODB_KIND_SAMPLES };
	if (!wants(walk->scan, group.kind) || out_of_time(walk->scan, block))
		return NULL;

	struct odb_cursor *in = &block.payload;
	struct odb_counts_head shared = odb_counts_head_take(in);
	if (!in->bad && !describe_block(walk, &shared, &group))
		return op_error_nomem();
	for (struct odb_group_head head;
	     odb_group_take(in, &head, &group.entries);)
		OP_TRY(visit_group(walk, &head, group));
	walk->damaged |= in->bad;
	return NULL;
}

/* Be done with @file from *@kept up to @at. */
static void move_on(const struct walk *walk, struct odb_cursor file,
		    const uint8_t **kept, const uint8_t *at)
{
	op_progress_count(walk->bytes_before + (at - file.at),
			  walk->bytes_total);
	odb_snapshot_evict(walk->snapshot, odb_cursor_of(*kept, at - *kept));
	*kept = at;
}

static struct op_error *read_blocks(struct walk *walk, struct odb_cursor file)
{
	struct odb_blocks blocks = odb_blocks_of(file);
	const uint8_t *kept = file.at;

	blocks.unwanted = out_of_time;
	blocks.context = walk->scan;
	for (struct odb_block block; odb_blocks_next(&blocks, &block);) {
		if (odb_block_holds_counts(block))
			OP_TRY(read_counts(walk, block));
		else if (block.kind == ODB_KIND_FRAMES)
			OP_TRY(read_frames(walk, block.payload));
		if (blocks.rest.at - kept >= STRIDE_BYTES)
			move_on(walk, file, &kept, blocks.rest.at);
	}
	/* All of it, since a page fault also maps the pages before its own. */
	kept = file.at;
	move_on(walk, file, &kept, file.end);
	walk->damaged |= blocks.damaged;
	return NULL;
}

static bool wants_file(const struct odb_session *session,
		       const struct odb_scan *scan, const struct odb_file *file)
{
	if (session->only_segment &&
	    session->only_segment !=
		    odb_segment_of(&session->snapshot.commit, file) + 1)
		return false;
	/* Its last span may be an instant, so its end is included. */
	if (file->end_ms &&
	    !overlaps(scan, file->start_ms, op_add_saturating(file->end_ms, 1)))
		return false;
	if (file->role == ODB_ROLE_STACKS)
		return wants(scan, ODB_STACKS);
	return file->role == ODB_ROLE_SAMPLES &&
	       (wants(scan, ODB_SAMPLES) || wants(scan, ODB_ARCS));
}

static void free_tree(void *tree)
{
	op_vec_release(&((struct known_tree *)tree)->nodes);
	free(tree);
}

static struct op_error *scan_files(struct odb_session *session,
				   const struct odb_scan *scan)
{
	struct odb_snapshot *snapshot = &session->snapshot;
	uint64_t done = 0, total = 0;

	op_vec_for_each(mapped, &snapshot->files)
		if (wants_file(session, scan, mapped->file))
			total += odb_cursor_left(&mapped->bytes);
	for (size_t i = 0; i < snapshot->files.count; i++) {
		struct odb_mapped *mapped = &snapshot->files.at[i];
		struct walk walk = { .snapshot = snapshot,
				     .bytes_before = done,
				     .bytes_total = total,
				     .scan = scan,
				     .catalog = &session->catalog,
				     .last_tree = (uint64_t)i << 32 };
		if (!wants_file(session, scan, mapped->file))
			continue;

		struct op_error *err = read_blocks(&walk, mapped->bytes);
		done += odb_cursor_left(&mapped->bytes);
		op_map_release(&walk.trees, free_tree);
		if (walk.damaged)
			odb_snapshot_warn(snapshot, mapped, session->warnings);
		if (err)
			return err;
	}
	return odb_classic_scan(&session->classic, scan);
}

struct narrowing {
	const struct odb_session *session;
	const struct odb_scan *scan;
};

static struct op_error *visit_covered(void *context, struct odb_group *group)
{
	const struct narrowing *to = context;

	return odb_session_covers(to->session, group) ?
		       to->scan->visit(to->scan->context, group) :
		       NULL;
}

struct op_error *odb_session_scan(struct odb_session *session,
				  const struct odb_scan *scan)
{
	const struct odb_span *window = &session->window;
	if (scan->whole || !(window->start_ms || window->end_ms))
		return scan_files(session, scan);

	struct odb_scan narrow = *scan;
	narrow.since_ms =
		OP_MAX(scan->since_ms,
		       OP_MIN(window->start_ms, session->reach.start_ms));
	narrow.until_ms = scan->until_ms ?:
				  OP_MAX(window->end_ms, session->reach.end_ms);
	narrow.visit = visit_covered;
	narrow.context = &(struct narrowing){ session, scan };
	return scan_files(session, &narrow);
}
