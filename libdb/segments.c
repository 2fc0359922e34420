/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "libdb/segments.h"

#include <ctype.h>
#include <inttypes.h>

#include "libutil/tally.h"
#include "libutil/text.h"

/* No image's directory has this sign. */
#define DRAFT "draft@"
#define MERGED "merged@"
#define DISK_BLOCK 4096

char *odb_range_name(struct odb_range range, bool finished)
{
	return op_format("%s%" PRIu64 "-%" PRIu64 "-%" PRIu64,
			 finished ? MERGED : DRAFT, range.first, range.last,
			 range.serial);
}

static bool take_number(const char **text, char after, uint64_t *ret)
{
	char *end;

	if (!isdigit((unsigned char)**text))
		return false;
	*ret = strtoull(*text, &end, 10);
	*text = end + 1;
	return *end == after;
}

/* A file of the writer's covers only itself, and has no serial here. */
static struct odb_range range_of(const char *name)
{
	const char *rest = op_skip_prefix(name, MERGED);
	uint64_t serial = odb_name_serial(name);
	struct odb_range range;

	if (rest && take_number(&rest, '-', &range.first) &&
	    take_number(&rest, '-', &range.last) &&
	    take_number(&rest, '/', &range.serial) &&
	    range.last < range.serial && range.serial <= serial)
		return range;
	return (struct odb_range){ serial, serial, 0 };
}

/* A merge comes after all that it replaces. */
static int by_position(const void *left, const void *right)
{
	const char *a = *(char *const *)left, *b = *(char *const *)right;

	return OP_COMPARE(range_of(a).last, range_of(b).last) ?:
		       OP_COMPARE(odb_name_serial(a), odb_name_serial(b));
}

void odb_names_keep_latest(struct op_strings *names)
{
	struct odb_range cover = { .first = UINT64_MAX };
	size_t kept = 0;

	op_vec_sort(names, by_position);
	for (size_t i = names->count; i--;) {
		struct odb_range range = range_of(names->at[i]);
		bool covered = range.last >= cover.first;

		if (op_skip_prefix(names->at[i], DRAFT) ||
		    (covered && range.serial != cover.serial))
			free(OP_MOVE(names->at[i]));
		else if (range.serial)
			cover = range;
	}
	op_vec_for_each(name, names)
		if (*name)
			names->at[kept++] = *name;
	names->count = kept;
}

/* What a later release has named is never ours to drop. */
size_t odb_segment_of(const struct odb_commit *commit,
		      const struct odb_file *file)
{
	uint64_t position = range_of(file->name).last ?: UINT64_MAX;

	return op_vec_first_from(&commit->segments, last, position);
}

void odb_file_widen(struct odb_file *file, uint64_t start_ms, uint64_t end_ms)
{
	if (!file->end_ms || start_ms < file->start_ms)
		file->start_ms = start_ms;
	/* An end of 0 would say that the file has no span yet. */
	file->end_ms = OP_MAX(file->end_ms, OP_MAX(end_ms, 1));
}

uint64_t odb_file_bytes(const struct odb_file *file)
{
	return op_add_saturating(file->length, DISK_BLOCK - 1) / DISK_BLOCK *
	       DISK_BLOCK;
}

static void extend(struct odb_file *extent, const struct odb_file *file)
{
	extent->length = op_add_saturating(extent->length, file->length);
	if (file->end_ms)
		odb_file_widen(extent, file->start_ms, file->end_ms);
}

struct odb_file odb_live_extent(const struct odb_commit *commit)
{
	struct odb_file extent = { 0 };

	op_vec_for_each(file, &commit->files)
		if (odb_file_is_live(commit, *file))
			extend(&extent, *file);
	return extent;
}

static bool add_segment(struct odb_commit *commit, uint64_t last,
			const struct odb_file *extent, struct odb_ledger held)
{
	return op_vec_push(&commit->segments,
			   (struct odb_segment){ .last = last,
						 .start_ms = extent->start_ms,
						 .end_ms = extent->end_ms,
						 .held = held });
}

bool odb_segments_cut(struct odb_commit *commit)
{
	const struct odb_file extent = odb_live_extent(commit);
	struct odb_ledger held = commit->ledger;

	op_vec_for_each(segment, &commit->segments)
		odb_ledger_withdraw(&held, &segment->held);
	return add_segment(commit, commit->state.next_serial++, &extent, held);
}

/*
 * Each merge is one, and so are the files between two. Their shares of the
 * ledger are not known, and stay with the live segment.
 */
bool odb_segments_recover(struct odb_commit *commit)
{
	struct odb_range before = { 0 };
	struct odb_file extent = { 0 };

	op_vec_for_each(file, &commit->files) {
		struct odb_range range = range_of((*file)->name);

		if (range.serial != before.serial && before.last) {
			if (!add_segment(commit, before.last, &extent,
					 (struct odb_ledger){ 0 }))
				return false;
			extent = (struct odb_file){ 0 };
		}
		extend(&extent, *file);
		before = range;
	}
	return !before.serial || add_segment(commit, before.last, &extent,
					     (struct odb_ledger){ 0 });
}
