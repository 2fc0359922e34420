/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * An image goes to its own path. Where another build or a link has that name,
 * or the path cannot be one in the tree, it gets a directory in images/
 * instead, which its record then names. Nothing that another session of the
 * archive may use is replaced, except for a classic session, which has no such
 * record.
 */
#include <string.h>

#include "libutil/text.h"
#include "pp/annotate/source_text.h"
#include "pp/archive/archive.h"
#include "pp/symbols/debug_file.h"
#include "pp/symbols/naming.h"

#define STORE OP_SYSTEM_SESSION_DIR "/" OP_IMAGES_DIR "/"
#define TRIES_MAX 100000
#define FUNCTION_MAX \
	(1UL << 20) /* of its bytes, those whose sources are sought */

/* Files that must stay together: one, and perhaps its debug file. */
struct bundle {
	struct pp_original files[2];
	size_t count;
	const struct pp_image *image; /* whose parts go along, or NULL */
};

static void close_bundle(struct bundle *bundle)
{
	for (size_t i = 0; i < bundle->count; i++)
		op_close(&bundle->files[i].fd);
}
OP_DEFINE_AUTO_VALUE(struct bundle, close_bundle)

/* @path may be NULL. */
static struct op_error *add_to_bundle(struct pp_archive *archive,
				      struct bundle *bundle, const char *path)
{
	if (!path)
		return NULL;

	struct pp_original *file = &bundle->files[bundle->count];
	OP_TRY(pp_original_open(path, &file->fd));
	file->path = path;
	bundle->count++;
	return archive->tree ? NULL : pp_archive_list(archive, path);
}

static char *name_beside(const char *name, const char *base)
{
	return op_format("%.*s.debug/%s", (int)(op_base_name(name) - name),
			 name, base);
}

/* The name of file @index, if the first is at @name. NULL without memory. */
static char *name_in_bundle(const struct bundle *bundle, size_t index,
			    const char *name)
{
	const char *base = op_base_name(bundle->files[index].path);
	if (!index)
		return strdup(name);

	/* All the files in debuginfod's cache have one name. */
	const struct op_identity *id = &bundle->image->record->identity;
	OP_AUTO(free)
	char *by_id =
		strcmp(base, "debuginfo") == 0 ?
			pp_debug_path("", id->build_id, id->build_id_size) :
			NULL;
	return name_beside(name, by_id ? op_base_name(by_id) : base);
}

/* The worst that is in the way of any file of @bundle. */
static enum pp_occupant occupant(struct op_dir *tree,
				 const struct bundle *bundle, const char *name)
{
	enum pp_occupant worst = PP_VACANT;

	for (size_t i = 0; i < bundle->count; i++) {
		OP_AUTO(free) char *own = name_in_bundle(bundle, i, name);
		enum pp_occupant found =
			own ? pp_tree_occupant(tree, own, &bundle->files[i]) :
			      PP_BLOCKED;

		worst = OP_MAX(worst, found);
	}
	return worst;
}

/* A part's name is of its own build, or is in that of the image at @name. */
static struct op_error *copy_part(struct op_dir *tree,
				  const struct pp_part *part, const char *name)
{
	OP_AUTO(close) int fd = -1;
	OP_AUTO(free) char *own = name_beside(name, part->name);
	if (!own)
		return op_error_nomem();

	OP_TRY(pp_original_open(part->path, &fd));
	return pp_tree_copy(tree, own,
			    &(struct pp_original){ .fd = fd,
						   .path = part->path });
}

static struct op_error *
copy_bundle(struct op_dir *tree, const struct bundle *bundle, const char *name)
{
	for (size_t i = 0; i < bundle->count; i++) {
		OP_AUTO(free) char *own = name_in_bundle(bundle, i, name);

		OP_TRY(own ? pp_tree_copy(tree, own, &bundle->files[i]) :
			     op_error_nomem());
	}
	if (bundle->image)
		op_vec_for_each(part, &bundle->image->parts)
			OP_TRY(copy_part(tree, part, name));
	return NULL;
}

/* Copy @bundle into images/, and give its name there to *@ret. */
static struct op_error *store(struct op_dir *tree, const struct bundle *bundle,
			      char **ret)
{
	const char *base = op_base_name(bundle->files[0].path);

	for (unsigned int i = 1;; i++) {
		OP_AUTO(free) char *path = op_format(STORE "%u/%s", i, base);
		if (!path)
			return op_error_nomem();
		/* Copying says why, if no directory can be used. */
		if (occupant(tree, bundle, path + 1) >= PP_OTHER &&
		    i < TRIES_MAX)
			continue;
		OP_TRY(copy_bundle(tree, bundle, path + 1));
		*ret = strdup(path + strlen(STORE));
		return *ret ? NULL : op_error_nomem();
	}
}

/* The session directory is not for files that merely had a path in it. */
static bool is_reserved(const char *name)
{
	const char *rest = op_skip_prefix(name, PP_ARCHIVE_HOME);

	return !name[0] || (rest && (!rest[0] || rest[0] == '/'));
}

static bool is_own_name(const char *path, const char *name)
{
	return path[0] == '/' && strcmp(path + 1, name) == 0 &&
	       !is_reserved(name);
}

static bool has_classic_session(const struct pp_profile *profile)
{
	op_vec_for_each(session, &profile->sessions)
		if (odb_session_is_classic(session->db))
			return true;
	return false;
}

static struct op_error *place_classic(struct pp_archive *archive,
				      const struct bundle *bundle,
				      const char *name)
{
	if (is_reserved(name))
		return op_error_new(0, "convert the session with opimport",
				    "an archive has no room for the image /%s",
				    name);
	if (occupant(archive->tree, bundle, name) == PP_OTHER)
		op_warn(archive->warnings,
			op_error_new(
				0, "give each build an archive of its own",
				"replacing another build of /%s in the archive",
				name));
	return copy_bundle(archive->tree, bundle, name);
}

static struct op_error *place(struct pp_archive *archive,
			      const struct odb_image *record,
			      const struct bundle *bundle, struct pp_kept *kept)
{
	bool classic = record->classic &&
		       has_classic_session(&archive->profile);
	/* The path of a classic module is only its name. */
	bool as_found = classic && record->kind == ODB_IMAGE_MODULE &&
			!op_has_suffix(record->path, ".ko");
	OP_AUTO(free)
	char *name =
		pp_tree_name(as_found ? bundle->files[0].path : record->path);
	if (!name)
		return op_error_nomem();

	if (classic)
		return place_classic(archive, bundle, name);
	if (record->kind == ODB_IMAGE_FILE && is_own_name(record->path, name) &&
	    occupant(archive->tree, bundle, name) < PP_OTHER)
		return copy_bundle(archive->tree, bundle, name);
	return store(archive->tree, bundle, &kept->copy);
}

static struct op_error *take_code(struct pp_archive *archive,
				  const struct pp_image *image,
				  struct pp_kept *kept)
{
	OP_AUTO(close_bundle) struct bundle bundle = { .image = image };

	/* A classic session holds its generated code itself. */
	if (!image->file || (image->record->kind == ODB_IMAGE_ANONYMOUS &&
			     has_classic_session(&archive->profile)))
		return NULL;
	OP_TRY(add_to_bundle(archive, &bundle, image->file));
	OP_TRY(add_to_bundle(archive, &bundle, image->debug_file));
	if (!archive->tree)
		op_vec_for_each(part, &image->parts)
			OP_TRY(pp_archive_list(archive, part->path));
	bundle.files[0].dated = image->record->classic;
	return archive->tree ? place(archive, image->record, &bundle, kept) :
			       NULL;
}

static struct op_error *take_symbols(struct pp_archive *archive,
				     const struct pp_image *image,
				     struct pp_kept *kept)
{
	OP_AUTO(close_bundle) struct bundle bundle = { 0 };
	if (!image->record->symbols)
		return NULL;

	OP_AUTO(free)
	char *path = op_format("%s/%s", image->store, image->record->symbols);
	if (!path)
		return op_error_nomem();

	/* Naming has warned, if they are needed and cannot be read. */
	op_error_free(add_to_bundle(archive, &bundle, path));
	return archive->tree && bundle.count ?
		       store(archive->tree, &bundle, &kept->symbols) :
		       NULL;
}

/* A source that is missing, or has no room, is only noted. */
static struct op_error *take_source(struct pp_archive *archive,
				    const struct pp_image *image,
				    const char *path)
{
	OP_AUTO(close) int fd = -1;
	OP_AUTO(free) char *plain = pp_tree_name(path);
	OP_AUTO(free)
	char *name = plain ? op_format("%s/" OP_SOURCES_DIR "/%s",
				       PP_ARCHIVE_HOME, plain) :
			     NULL;
	OP_AUTO(free) char *archived = pp_source_in_archive(image, path);
	if (!name)
		return op_error_nomem();

	const char *found = archived ?: path;
	struct op_error *err = pp_original_open(found, &fd);
	const struct pp_original original = { .fd = fd, .path = found };
	if (!err && !archive->tree)
		return pp_archive_list(archive, found);
	if (!err &&
	    pp_tree_occupant(archive->tree, name, &original) == PP_BLOCKED)
		err = op_error_new(0, NULL, "the archive has no room for %s",
				   path);
	if (!err)
		return pp_tree_copy(archive->tree, name, &original);
	if (archive->why_left_out)
		op_error_free(err);
	else
		archive->why_left_out = err;
	return op_map_put(&archive->left_out, path, strlen(path), NULL) ?
		       NULL :
		       op_error_nomem();
}

static bool note_source(struct op_map *paths, const struct pp_location *at)
{
	return !at->file || op_map_put(paths, at->file, strlen(at->file), NULL);
}

/* Ask @twin for each byte of the sampled functions of @image. */
static bool want_functions(const struct pp_image *image, struct pp_image *twin)
{
	size_t last = PP_NO_SYMBOL;

	op_vec_for_each(place, &image->places) {
		const struct pp_symbol *symbol =
			&image->symbols.at[place->symbol];
		uint64_t start =
			place->offset - (place->address - symbol->address);

		if (!pp_image_want(twin, place->offset))
			return false;
		if (place->symbol == last || !symbol->location.file)
			continue;
		last = place->symbol;
		for (uint64_t i = 0; i < OP_MIN(symbol->size, FUNCTION_MAX);
		     i++)
			if (!pp_image_want(twin, start + i))
				return false;
	}
	return true;
}

static struct op_error *take_sources(struct pp_archive *archive,
				     const struct pp_image *image)
{
	struct op_map paths = { 0 };
	bool ok = true;

	op_vec_for_each(at, &image->places)
		ok = ok && note_source(&paths, &at->location);

	struct op_error *err = ok ? NULL : op_error_nomem();
	op_map_for_each(entry, &paths)
		err = err ?: take_source(archive, image, entry->key);
	op_map_release(&paths, NULL);
	return err;
}

/* An assembly listing also shows the source of instructions without samples. */
static struct op_error *take_function_sources(struct pp_archive *archive,
					      const struct pp_image *image)
{
	struct pp_search search = archive->query->search;
	struct pp_image twin = pp_image_twin(image), *twins = &twin;

	search.place_lines = true;

	struct op_error *err =
		want_functions(image, &twin) ?
			pp_name_images(&twins, 1, &search, NULL) :
			op_error_nomem();
	err = err ?: take_sources(archive, &twin);
	pp_image_release(&twin);
	return err;
}

struct op_error *pp_archive_image(struct pp_archive *archive,
				  const struct pp_image *image)
{
	struct pp_kept *kept = op_map_ensure(&archive->kept, &image->index,
					     sizeof(image->index),
					     sizeof(*kept));
	if (!kept)
		return op_error_nomem();

	OP_TRY(take_code(archive, image, kept));
	OP_TRY(take_symbols(archive, image, kept));
	return archive->sources ? take_function_sources(archive, image) : NULL;
}
