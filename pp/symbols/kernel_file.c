/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "pp/symbols/kernel_file.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <string.h>

#include "libutil/file.h"
#include "libutil/text.h"

struct hunt {
	const struct odb_image *record;
	bfd *found;
	/* Why the first file that exists was passed over. */
	struct op_error *refusal;
};

bool pp_is_kernel_image(const struct odb_image *record)
{
	return !record->classic && (record->kind == ODB_IMAGE_KERNEL ||
				    record->kind == ODB_IMAGE_MODULE);
}

static struct op_error *open_matching(struct hunt *hunt, int fd,
				      const char *path)
{
	const struct op_identity *wanted = &hunt->record->identity;
	if (fd < 0)
		return op_error_new(-fd, NULL, "cannot read %s", path);

	OP_AUTO(bfd_close) bfd *file = NULL;
	OP_TRY(pp_object_open(fd, path, &file));

	const struct bfd_build_id *id = file->build_id;
	if (!id || id->size != wanted->build_id_size ||
	    memcmp(id->data, wanted->build_id, id->size) != 0)
		return op_error_new(
			0, NULL, "%s is not the build that was profiled", path);
	hunt->found = OP_MOVE(file);
	return NULL;
}

static bool try_file(struct hunt *hunt, const char *path)
{
	OP_AUTO(close) int fd = op_open_regular(AT_FDCWD, path);
	if (fd == -ENOENT || fd == -ENOTDIR)
		return false;

	struct op_error *err = open_matching(hunt, fd, path);
	if (hunt->refusal)
		op_error_free(err);
	else
		hunt->refusal = err;
	return hunt->found;
}

static bool is_named_for(const char *file, const struct odb_image *record)
{
	const char *name = op_base_name(record->path);

	if (record->kind == ODB_IMAGE_MODULE)
		return pp_is_module_file(file, name);
	return op_skip_prefix(file, "vmlinux") || strcmp(file, name) == 0;
}

static bool try_tree(struct hunt *hunt, char *root)
{
	OP_AUTO(fts_close)
	FTS *tree = op_tree_open(root);

	for (FTSENT *entry; tree && (entry = fts_read(tree));)
		if (entry->fts_info != FTS_D && entry->fts_info != FTS_DP &&
		    is_named_for(entry->fts_name, hunt->record) &&
		    try_file(hunt, entry->fts_path))
			return true;
	return false;
}

static bool try_copy(struct hunt *hunt, const char *store)
{
	const char *copy = hunt->record->copy;
	OP_AUTO(free)
	char *path = copy ? op_format("%s/%s", store, copy) : NULL;

	return path && try_file(hunt, path);
}

static bool try_below(struct hunt *hunt, const char *prefix)
{
	OP_AUTO(free) char *path = pp_path_below(prefix, hunt->record->path);

	return path && try_file(hunt, path);
}

static bool try_all(struct hunt *hunt, const char *archive,
		    const struct pp_search *search)
{
	if (hunt->record->kind == ODB_IMAGE_KERNEL &&
	    (try_below(hunt, archive) || try_below(hunt, search->root) ||
	     try_file(hunt, hunt->record->path)))
		return true;
	op_vec_for_each(root, &search->image_paths)
		if (try_tree(hunt, *root))
			return true;
	return false;
}

struct op_error *pp_kernel_file_open(const struct pp_image *image,
				     const struct pp_search *search, bfd **ret)
{
	const struct odb_image *record = image->record;
	struct hunt hunt = { .record = record };
	if (try_copy(&hunt, image->store) ||
	    try_all(&hunt, image->archive, search)) {
		op_error_free(hunt.refusal);
		*ret = hunt.found;
		return NULL;
	}

	bool module = record->kind == ODB_IMAGE_MODULE;
	return op_error_advise(
		hunt.refusal ?: op_error_new(0, NULL, "its file was not found"),
		"name a directory that holds its uncompressed %s%s with --image-path",
		module ? op_base_name(record->path) : "vmlinux",
		module ? ".ko" : "");
}

/* The section of @file that has the name of item @index of the list @names. */
static asection *listed_section(bfd *file, const char *names, uint64_t index)
{
	for (; names && index; index--) {
		names = strchr(names, ',');
		names = names ? names + 1 : NULL;
	}
	if (!names)
		return NULL;

	OP_AUTO(free) char *name = strndup(names, strcspn(names, ","));
	return name ? bfd_get_section_by_name(file, name) : NULL;
}

asection *pp_kernel_file_section(bfd *file, const struct odb_image *record,
				 uint64_t offset, uint64_t *address)
{
	if (record->kind == ODB_IMAGE_MODULE) {
		asection *section =
			listed_section(file, record->sections, offset >> 32);

		if (!section || (uint32_t)offset >= section->size)
			return NULL;
		*address = section->vma + (uint32_t)offset;
		return section;
	}

	const asection *text = bfd_get_section_by_name(file, ".text");
	if (!text)
		return NULL;
	*address = text->vma + offset;
	return pp_object_section_at(file, *address, SEC_CODE);
}
