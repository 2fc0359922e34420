/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/model/pairing.h"

#include <string.h>

#include "libutil/text.h"
#include "pp/symbols/generated.h"

/* The rows of one side that have one application, image and name. */
struct group {
	struct pp_row *at;
	size_t count;
};

/* A process's number, which its anonymous memory bears, differs in each run. */
const char *pp_paired_path(const struct pp_image *image)
{
	return pp_is_generated(image->record) ? "anon" : image->record->path;
}

static int compare_names(const struct pp_row *a, const struct pp_row *b)
{
	return strcmp(a->symbol->name, b->symbol->name)			  ?:
		       OP_COMPARE(a->symbol->inlined, b->symbol->inlined) ?:
		       strcmp(pp_paired_path(a->image), pp_paired_path(b->image)) ?:
		       strcmp(pp_paired_path(a->application),
			      pp_paired_path(b->application));
}

static int by_name(const void *left, const void *right)
{
	const struct pp_row *a = left, *b = right;

	return compare_names(a, b) ?:
		       OP_COMPARE(a->symbol->address, b->symbol->address);
}

bool pp_same_build(const struct pp_image *first, const struct pp_image *second)
{
	const struct odb_image *a = first->record, *b = second->record;

	if (op_identity_known(&a->identity) || op_identity_known(&b->identity))
		return op_identity_equal(&a->identity, &b->identity);
	return a->mtime_s && a->mtime_s == b->mtime_s;
}

static bool same_address(const struct pp_row *a, const struct pp_row *b)
{
	return pp_same_build(a->image, b->image) &&
	       a->symbol->address == b->symbol->address;
}

/* One build has a function at one address only, whatever else is alike. */
static bool same_path(const struct pp_row *a, const struct pp_row *b)
{
	const char *file = a->symbol->location.file;

	return !pp_same_build(a->image, b->image) && file &&
	       op_text_equal(file, b->symbol->location.file);
}

/* The builds may have been made in different directories. */
static bool same_file_name(const struct pp_row *a, const struct pp_row *b)
{
	const char *first = a->symbol->location.file;
	const char *second = b->symbol->location.file;

	return !pp_same_build(a->image, b->image) && first && second &&
	       strcmp(op_base_name(first), op_base_name(second)) == 0;
}

static bool both_unique(const struct pp_row *a, const struct pp_row *b)
{
	return !a->symbol->namesakes && !b->symbol->namesakes;
}

static bool files_may_agree(const struct pp_row *a, const struct pp_row *b)
{
	return !a->symbol->location.file || !b->symbol->location.file ||
	       same_file_name(a, b);
}

typedef bool evidence(const struct pp_row *a, const struct pp_row *b);

static void pair(struct pp_row *old, struct pp_row *row)
{
	row->presence = old->presence = PP_IN_BOTH;
	row->before = old->before;
	old->before = (struct pp_cells){ 0 };
}

/* The one unpaired row of @group that fits @row; NULL if none or several do. */
static struct pp_row *only_fit(struct group group, const struct pp_row *row,
			       evidence *fits)
{
	struct pp_row *found = NULL;

	op_vec_for_each(other, &group) {
		if (other->presence == PP_IN_BOTH || !fits(row, other))
			continue;
		if (found)
			return NULL;
		found = other;
	}
	return found;
}

static void pair_by(struct group first, struct group second, evidence *fits)
{
	op_vec_for_each(old, &first) {
		struct pp_row *row = only_fit(second, old, fits);

		if (row && only_fit(first, row, fits) == old)
			pair(old, row);
	}
}

/* Whether every function of its name has samples, so that none is skipped. */
static bool is_complete(struct group group)
{
	return group.count && group.count == group.at->symbol->namesakes + 1;
}

/* The surest evidence comes first; the last resort is the order of linking. */
static void pair_group(struct group first, struct group second)
{
	pair_by(first, second, same_address);
	/* In another build, the same address is another function. */
	if (pp_symbol_is_nameless(first.at->symbol))
		return;
	pair_by(first, second, same_path);
	pair_by(first, second, same_file_name);
	pair_by(first, second, both_unique);
	if (first.count != second.count || !is_complete(first) ||
	    !is_complete(second))
		return;
	for (size_t i = 0; i < first.count; i++) {
		struct pp_row *old = &first.at[i], *row = &second.at[i];

		if (old->presence != PP_IN_BOTH &&
		    row->presence != PP_IN_BOTH && files_may_agree(old, row))
			pair(old, row);
	}
}

/* The group of @like, from *@next on in the sorted @rows; *@next moves past. */
static struct group take_group(const struct pp_rows *rows, size_t *next,
			       const struct pp_row *like)
{
	while (*next < rows->count && compare_names(&rows->at[*next], like) < 0)
		++*next;

	struct group group = { rows->at + *next, 0 };
	for (; *next < rows->count && !compare_names(&rows->at[*next], like);
	     ++*next)
		group.count++;
	return group;
}

static bool append_vanished(struct pp_rows *first, struct pp_rows *second)
{
	op_vec_for_each(old, first) {
		if (old->presence == PP_IN_BOTH)
			continue;
		if (!op_vec_push(second, *old))
			return false;
		*old = (struct pp_row){ 0 };
	}
	return true;
}

struct op_error *pp_rows_pair(struct pp_rows *first, struct pp_rows *second)
{
	op_vec_for_each(old, first) {
		old->presence = PP_ONLY_FIRST;
		old->before = old->cells;
		old->cells = (struct pp_cells){ 0 };
	}
	op_vec_for_each(row, second)
		row->presence = PP_ONLY_SECOND;
	op_vec_sort(first, by_name);
	op_vec_sort(second, by_name);
	for (size_t i = 0, j = 0; i < first->count && j < second->count;) {
		const struct pp_row *like = &first->at[i];

		pair_group(take_group(first, &i, like),
			   take_group(second, &j, like));
	}
	return append_vanished(first, second) ? NULL : op_error_nomem();
}
