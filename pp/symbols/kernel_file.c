// SPDX-License-Identifier: GPL-2.0-or-later
#include "pp/symbols/kernel_file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>

#include "libop/kernel_identity.h"
#include "libop/kernel_unpack.h"
#include "libutil/file.h"
#include "libutil/text.h"
#include "pp/symbols/debug_file.h"
#include "pp/symbols/debuginfod.h"

struct hunt {
	const struct pp_image *image;
	const struct op_identity *wanted;
	enum pp_kernel_need need;
	bfd *found;
	bool blames; /* the files now tried ought to match */
	struct op_error *refusal; /* why the first of those did not */
	char *lacking; /* the first that matched, but cannot meet the need */
};

static const char *const needed[] = {
	[PP_NEED_CODE] = "code",
	[PP_NEED_SYMBOLS] = "symbols",
	[PP_NEED_LINES] = "debug information",
};

bool pp_is_kernel_image(const struct odb_image *record)
{
	return !record->classic && (record->kind == ODB_IMAGE_KERNEL ||
				    record->kind == ODB_IMAGE_MODULE);
}

bool pp_kernel_lines_needed(const struct pp_search *search)
{
	return pp_lines_wanted(search) &&
	       (search->kernel_code || !search->kernel_lines_optional);
}

bool pp_kernel_file_needed(const struct pp_search *search)
{
	return search && (search->addresses || pp_kernel_lines_needed(search));
}

static bool meets(bfd *file, enum pp_kernel_need need)
{
	if (need == PP_NEED_LINES)
		return pp_debug_has_lines(file);
	if (need == PP_NEED_SYMBOLS)
		return pp_object_has_symtab(file);
	if (need != PP_NEED_CODE)
		return true;
	for (const asection *at = file->sections; at; at = at->next)
		if (at->flags & SEC_CODE && at->flags & SEC_HAS_CONTENTS)
			return true;
	return false;
}

/* Unpacking a kernel takes up to a second, and what boots is stripped. */
static bool is_worth_opening(const struct hunt *hunt, int fd)
{
	enum op_kernel_form form = op_kernel_form_of(fd);

	if (form == OP_KERNEL_BOOTABLE)
		return hunt->need == PP_NEED_ADDRESSES ||
		       hunt->need == PP_NEED_CODE;
	return form == OP_KERNEL_ELF || hunt->need != PP_NEED_NOTHING ||
	       hunt->image->record->kind == ODB_IMAGE_MODULE;
}

static struct op_error *check_build(const struct hunt *hunt, int fd,
				    const char *path)
{
	struct op_identity id;

	if (!op_kernel_build_id(fd, &id))
		return op_error_new(0, NULL,
				    "%s is damaged, or has no build id", path);
	if (id.build_id_size != hunt->wanted->build_id_size ||
	    memcmp(id.build_id, hunt->wanted->build_id, id.build_id_size) != 0)
		return op_error_new(
			0, NULL, "%s is not the build that was profiled", path);
	return NULL;
}

static struct op_error *examine(struct hunt *hunt, const char *path)
{
	OP_AUTO(close) int fd = op_open_regular(AT_FDCWD, path);
	if (fd == -ENOENT || fd == -ENOTDIR)
		return NULL;
	if (fd < 0)
		return op_error_new(-fd, NULL, "cannot read %s", path);
	if (!is_worth_opening(hunt, fd))
		return NULL;
	OP_TRY(op_kernel_unpack(&fd, path));
	OP_TRY(check_build(hunt, fd, path));

	/* An arm64 Image does not say where in it the code lies. */
	OP_AUTO(bfd_close) bfd *file = NULL;
	if (op_kernel_form_of(fd) == OP_KERNEL_ELF)
		OP_TRY(pp_object_open(fd, path, &file));
	if (file && meets(file, hunt->need))
		hunt->found = OP_MOVE(file);
	else if (!hunt->lacking)
		hunt->lacking = strdup(path);
	return NULL;
}

static bool try_file(struct hunt *hunt, const char *path)
{
	struct op_error *err = path ? examine(hunt, path) : NULL;

	if (hunt->blames && !hunt->refusal)
		hunt->refusal = op_error_wrap(err, "passed over a file");
	else
		op_error_free(err);
	return hunt->found;
}

/* This frees @path, which may be NULL. */
static bool try_own(struct hunt *hunt, char *path)
{
	OP_AUTO(free) char *own = path;

	return try_file(hunt, own);
}

/* By build id, in the debug directory of @root, which may be NULL. */
static char *debug_path(const struct hunt *hunt, const char *root)
{
	OP_AUTO(free) char *prefix = pp_path_below(root, "");

	return prefix ? pp_debug_path(prefix, hunt->wanted->build_id,
				      hunt->wanted->build_id_size) :
			NULL;
}

/* What oparchive has stored: the code, and beside it the debug file. */
static bool try_copies(struct hunt *hunt)
{
	const struct pp_image *image = hunt->image;
	OP_AUTO(free)
	char *copy = pp_kept_path(image->store, image->record->copy);
	if (!copy || try_file(hunt, copy))
		return hunt->found;

	OP_AUTO(free)
	char *beside =
		op_format("%.*s.debug", (int)(op_base_name(copy) - copy), copy);
	OP_AUTO(fts_close) FTS *tree = beside ? op_tree_open(beside) : NULL;
	for (FTSENT *entry; tree && (entry = fts_read(tree));)
		if (entry->fts_info == FTS_F && try_file(hunt, entry->fts_path))
			return true;
	return false;
}

/* The file that --vmlinux named when recording. */
static bool try_recorded(struct hunt *hunt, const char *root)
{
	const struct odb_image *record = hunt->image->record;

	return record->kind == ODB_IMAGE_KERNEL &&
	       (try_own(hunt,
			pp_path_below(hunt->image->archive, record->path)) ||
		try_own(hunt, pp_path_below(root, record->path)) ||
		try_file(hunt, record->path));
}

static bool is_of_release(const char *path, const char *release)
{
	const char *at = release && *release ? strstr(path, release) : NULL;

	return at && at > path && strchr("/-", at[-1]) &&
	       strchr("/.", at[strlen(release)]);
}

/* Those of @list that have the recorded release in their paths, or the rest. */
static bool try_list(struct hunt *hunt, const struct pp_file_list *list,
		     bool of_release)
{
	op_vec_for_each(path, &list->paths)
		if (is_of_release(*path, hunt->image->kernel_release) ==
			    of_release &&
		    try_file(hunt, *path))
			return true;
	return false;
}

/* A tree may hold many builds, and only finding none of them is a fault. */
static bool try_given(struct hunt *hunt)
{
	const struct pp_file_list *list = &hunt->image->given_files;
	OP_AUTO(op_error_free)
	struct op_error *earlier = OP_MOVE(hunt->refusal);

	if (try_list(hunt, list, true) || try_list(hunt, list, false) ||
	    hunt->lacking || earlier) {
		op_error_free(hunt->refusal);
		hunt->refusal = OP_MOVE(earlier);
	}
	return hunt->found;
}

/*
 * A session may span an upgrade, so other releases are tried too. Nobody named
 * these files, so a mismatch matters only if it leaves no file of the build.
 */
static bool try_usual(struct hunt *hunt, const char *root)
{
	const struct pp_image *image = hunt->image;
	OP_AUTO(op_error_free)
	struct op_error *earlier = OP_MOVE(hunt->refusal);

	if (!try_own(hunt, debug_path(hunt, image->archive)) &&
	    !try_own(hunt, debug_path(hunt, root)) &&
	    !try_own(hunt, debug_path(hunt, "/")) &&
	    !try_list(hunt, &image->usual_files, true)) {
		hunt->blames = false;
		try_list(hunt, &image->usual_files, false);
	}
	if (hunt->found || earlier) {
		op_error_free(hunt->refusal);
		hunt->refusal = OP_MOVE(earlier);
	}
	return hunt->found;
}

static bool try_servers(struct hunt *hunt, const struct op_warnings *warnings)
{
	hunt->blames = true;
	if (hunt->need == PP_NEED_CODE)
		return try_own(hunt, pp_debuginfod_executable(hunt->wanted,
							      warnings));
	return hunt->need != PP_NEED_ADDRESSES &&
	       try_own(hunt, pp_debuginfod_debug_file(hunt->wanted, warnings));
}

static struct op_error *explain(struct hunt *hunt)
{
	const struct odb_image *record = hunt->image->record;
	bool module = record->kind == ODB_IMAGE_MODULE;
	bool plain = !hunt->refusal && hunt->need != PP_NEED_SYMBOLS;
	struct op_error *err = OP_MOVE(hunt->refusal);

	if (!err && hunt->lacking)
		err = op_error_new(0, NULL, "%s has no usable %s",
				   hunt->lacking, needed[hunt->need]);
	if (!err)
		err = op_error_new(0, NULL, "no file with its %s was found",
				   needed[hunt->need]);
	if (plain)
		err = op_error_mark(err, PP_NO_KERNEL_FILE);

	bool debug = hunt->need == PP_NEED_LINES ||
		     (hunt->need == PP_NEED_SYMBOLS && !module);
	OP_AUTO(free)
	char *package = op_format(PP_KERNEL_PACKAGE_REMEDY,
				  hunt->image->kernel_release ?: "RELEASE");
	return op_error_advise(
		err, "%sname a directory that holds its %s%s with --image-path",
		debug && package ? package : "",
		module ? op_base_name(record->path) : "vmlinux",
		module ? ".ko" : "");
}

struct op_error *pp_kernel_file_open(const struct pp_image *image,
				     const struct pp_search *search,
				     enum pp_kernel_need need,
				     const struct op_warnings *warnings,
				     bfd **ret)
{
	struct hunt hunt = { image, &image->record->identity, need,
			     .blames = true };
	bool found =
		try_copies(&hunt) || try_recorded(&hunt, search->root) ||
		try_given(&hunt) ||
		(need != PP_NEED_NOTHING && (try_usual(&hunt, search->root) ||
					     try_servers(&hunt, warnings)));
	struct op_error *err = NULL;

	if (found) {
		*ret = hunt.found;
		op_warn(warnings, hunt.refusal);
	} else if (need > PP_NEED_ADDRESSES || hunt.refusal) {
		err = explain(&hunt);
	}
	free(hunt.lacking);
	return err;
}

bfd *pp_kernel_file_debug_of(const struct pp_image *image, const bfd *object)
{
	struct op_identity id;
	struct hunt hunt = { image, &id, .need = PP_NEED_LINES };

	if (image->given_files.paths.count > 1 &&
	    op_kernel_build_id(fileno(object->iostream), &id))
		try_given(&hunt);
	free(hunt.lacking);
	return hunt.found;
}
