/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/annotate/source_files.h"

#include <fnmatch.h>
#include <string.h>

#include "pp/annotate/source_text.h"

/* NULL without memory. */
static struct pp_source_file *file_named(struct pp_source_files *files,
					 const struct pp_image *image,
					 const char *name)
{
	struct pp_source_file *file =
		op_map_get(&files->by_spelling, &name, sizeof(name));
	if (file)
		return file;

	OP_AUTO(free) char *plain = pp_source_plain_name(name);
	if (plain)
		file = op_map_ensure(&files->all, plain, strlen(plain),
				     sizeof(*file));
	if (!file ||
	    !op_map_put(&files->by_spelling, &name, sizeof(name), file))
		return NULL;
	if (!file->name)
		*file = (struct pp_source_file){ .name = name,
						 .plain_name = OP_MOVE(plain),
						 .image = image };
	return file;
}

/* Symbols are added one after another, so a symbol's shares are the last. */
static bool add_share(struct pp_source_shares *shares,
		      const struct pp_row *symbol, const struct pp_row *place)
{
	struct pp_source_share share = { .line = place->place->location.line,
					 .symbol = symbol,
					 .first = place->place };

	for (size_t i = shares->count; i-- && shares->at[i].symbol == symbol;)
		if (shares->at[i].line == share.line)
			return pp_annotation_add(&shares->at[i].cells,
						 &place->cells);
	return op_vec_push(shares, share) &&
	       pp_annotation_add(&shares->at[shares->count - 1].cells,
				 &place->cells);
}

static bool add_place(struct pp_source_files *files,
		      const struct pp_row *symbol, const struct pp_row *place)
{
	const char *name = place->place->location.file;
	if (!name)
		return add_share(&files->lineless, symbol, place);

	struct pp_source_file *file = file_named(files, symbol->image, name);
	return file && pp_annotation_add(&file->cells, &place->cells) &&
	       add_share(&file->shares, symbol, place);
}

static bool add_symbol(struct pp_source_files *files, const struct pp_row *row)
{
	op_vec_for_each(place, &row->children)
		if (!add_place(files, row, place))
			return false;

	const char *name = row->symbol->location.file;
	struct pp_source_file *file =
		name ? file_named(files, row->image, name) : NULL;
	return !name || (file && op_vec_push(&file->symbols, row));
}

/* Whether @glob matches all of @name, or one component. */
static bool matches(const char *glob, const char *name)
{
	OP_AUTO(free) char *parts = strdup(name);

	for (char *rest = parts, *part; (part = strsep(&rest, "/"));)
		if (part[0] && fnmatch(glob, part, 0) == 0)
			return true;
	return fnmatch(glob, name, 0) == 0;
}

static bool matches_any(const struct op_strings *globs, const char *name)
{
	op_vec_for_each(glob, globs)
		if (matches(*glob, name))
			return true;
	return false;
}

static bool is_shown(const struct pp_annotation *annotation,
		     const struct pp_source_file *file)
{
	const struct pp_annotate_request *request = annotation->request;

	return file->cells.count &&
	       pp_annotation_reaches(annotation, &file->cells) &&
	       !matches_any(&request->exclude_files, file->plain_name) &&
	       (!request->include_files.count ||
		matches_any(&request->include_files, file->plain_name));
}

static int share_by_line(const void *left, const void *right)
{
	const struct pp_source_share *a = left, *b = right;

	return OP_COMPARE(a->line, b->line) ?: OP_COMPARE(a->symbol, b->symbol);
}

static int symbol_by_line(const void *left, const void *right)
{
	const struct pp_row *a = *(const struct pp_row *const *)left;
	const struct pp_row *b = *(const struct pp_row *const *)right;

	return OP_COMPARE(a->symbol->location.line, b->symbol->location.line) ?:
		       OP_COMPARE(a->image->index, b->image->index)	      ?:
		       OP_COMPARE(a->symbol->address, b->symbol->address);
}

static int hottest_first(const void *left, const void *right)
{
	const struct pp_source_file *const *a = left, *const *b = right;

	return pp_annotation_compare(&(*a)->cells, &(*b)->cells) ?:
		       strcmp((*a)->plain_name, (*b)->plain_name);
}

struct op_error *pp_source_files_build(struct pp_source_files *files,
				       const struct pp_annotation *annotation)
{
	op_vec_for_each(row, &annotation->symbols)
		if (!add_symbol(files, row))
			return op_error_nomem();
	op_map_for_each(entry, &files->all) {
		struct pp_source_file *file = entry->value;

		if (!file->name || !is_shown(annotation, file))
			continue;
		op_vec_sort(&file->shares, share_by_line);
		op_vec_sort(&file->symbols, symbol_by_line);
		if (!op_vec_push(&files->shown, file))
			return op_error_nomem();
	}
	op_vec_sort(&files->shown, hottest_first);
	return NULL;
}

static void release_shares(struct pp_source_shares *shares)
{
	op_vec_for_each(share, shares)
		op_vec_release(&share->cells);
	op_vec_release(shares);
}

static void free_file(void *value)
{
	struct pp_source_file *file = value;

	release_shares(&file->shares);
	op_vec_release(&file->symbols);
	op_vec_release(&file->cells);
	free(file->plain_name);
	free(file);
}

void pp_source_files_release(struct pp_source_files *files)
{
	release_shares(&files->lineless);
	op_vec_release(&files->shown);
	op_map_release(&files->by_spelling, NULL);
	op_map_release(&files->all, free_file);
}
