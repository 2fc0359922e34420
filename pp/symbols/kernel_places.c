// SPDX-License-Identifier: GPL-2.0-or-later
#include "pp/symbols/kernel_places.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <glob.h>
#include <string.h>

#include "libop/kernel_identity.h"
#include "libop/kernel_unpack.h"
#include "libutil/file.h"
#include "libutil/text.h"

/* Those that tell the most and cost the least come first. */
static const char *const usual_kernels[] = {
	"/usr/lib/debug/boot/vmlinux-*", /* Debian, older SUSE */
	"/usr/lib/debug/lib/modules/*/vmlinux*", /* Fedora */
	"/usr/lib/debug/usr/lib/modules/*/vmlinux*", /* SUSE */
	"/lib/modules/*/build/vmlinux", /* built on this machine */
	"/boot/vmlinux-*", /* older SUSE, compressed */
	"/usr/lib/modules/*/vmlinux*", /* SUSE, compressed */
	"/boot/vmlinuz-*",
	"/lib/modules/*/vmlinuz", /* Fedora */
	"/usr/lib/modules/*/vmlinuz",
};

static const char *const usual_module_trees[] = {
	"/usr/lib/debug/lib/modules",
	"/usr/lib/debug/usr/lib/modules",
	"/lib/modules",
	"/usr/lib/modules",
};

static const char *const kernel_names[] = {
	"vmlinux?(-*|.debug|.gz|.xz|.zst|.debug.@(gz|xz|zst))",
	"vmlinuz*",
	"bzImage",
	"Image?(-[0-9]*|.gz|.zst)",
};

/* The lists that one pass fills. */
struct listing {
	OP_VEC(struct pp_image *) images;
	bool usual;
	bool has_modules;
	struct op_strings walked; /* the real paths of the trees */
};

static char plain(char letter)
{
	return letter == '-' ? '_' : letter;
}

bool pp_is_module_file(const char *file, const char *module)
{
	size_t length = strlen(module) - (op_has_suffix(module, ".ko") ? 3 : 0);

	for (size_t i = 0; i < length; i++)
		if (plain(file[i]) != plain(module[i]))
			return false;
	return fnmatch(".ko?(.debug)?(.xz|.zst|.gz)", file + length,
		       FNM_EXTMATCH) == 0;
}

static bool is_named_for(const char *file, const struct odb_image *record)
{
	const char *name = op_base_name(record->path);

	if (record->kind == ODB_IMAGE_MODULE)
		return pp_is_module_file(file, name);
	for (size_t i = 0; i < OP_COUNT(kernel_names); i++)
		if (file[0] == kernel_names[i][0] &&
		    fnmatch(kernel_names[i], file, FNM_EXTMATCH) == 0)
			return true;
	return strcmp(file, name) == 0;
}

static struct pp_file_list *list_of(const struct listing *listing,
				    struct pp_image *image)
{
	return listing->usual ? &image->usual_files : &image->given_files;
}

/* False without memory, here and below. */
static bool offer(struct listing *listing, const char *path)
{
	const char *name = op_base_name(path);

	op_vec_for_each(image, &listing->images)
		if (is_named_for(name, (*image)->record) &&
		    !op_strings_add(&list_of(listing, *image)->paths, path))
			return false;
	return true;
}

static bool walk(struct listing *listing, const char *root)
{
	OP_AUTO(free) char *real = root ? realpath(root, NULL) : NULL;
	if (!real || op_strings_contain(&listing->walked, real))
		return true;

	OP_AUTO(fts_close) FTS *tree = op_tree_open(root);
	if (!tree || !op_strings_add(&listing->walked, real))
		return false;
	for (FTSENT *entry; (entry = fts_read(tree));)
		if (entry->fts_info != FTS_D && entry->fts_info != FTS_DP &&
		    !offer(listing, entry->fts_path))
			return false;
	return true;
}

/* The prefix is the user's, so each of its characters stands for itself. */
static char *pattern_below(const char *prefix, const char *pattern)
{
	char *whole = malloc(2 * strlen(prefix) + strlen(pattern) + 1);
	char *end = whole;
	if (!whole)
		return NULL;

	for (; *prefix; *end++ = *prefix++)
		if (strchr("*?[\\", *prefix))
			*end++ = '\\';
	memcpy(end, pattern, strlen(pattern) + 1);
	return whole;
}

static bool expand(struct listing *listing, const char *prefix,
		   const char *pattern)
{
	OP_AUTO(free) char *whole = pattern_below(prefix, pattern);
	glob_t found = { 0 };
	bool sound = whole && glob(whole, 0, NULL, &found) != GLOB_NOSPACE;

	for (size_t i = 0; sound && i < found.gl_pathc; i++)
		sound = offer(listing, found.gl_pathv[i]);
	globfree(&found);
	return sound;
}

/* @root stands in for "/", and may be NULL or missing. */
static bool list_usual(struct listing *listing, const char *root)
{
	OP_AUTO(free) char *prefix = pp_path_below(root, "");
	if (!prefix)
		return true;

	for (size_t i = 0; i < OP_COUNT(usual_kernels); i++)
		if (!expand(listing, prefix, usual_kernels[i]))
			return false;
	for (size_t i = 0;
	     listing->has_modules && i < OP_COUNT(usual_module_trees); i++) {
		OP_AUTO(free)
		char *tree = op_format("%s%s", prefix, usual_module_trees[i]);

		if (!walk(listing, tree))
			return false;
	}
	return true;
}

/* Nothing could show that a usual file is the one of a classic session. */
static bool enrol(struct listing *listing, struct pp_image *image)
{
	const struct odb_image *record = image->record;
	bool module = record->kind == ODB_IMAGE_MODULE;
	bool suits = record->classic ?
			     module && !listing->usual :
			     module || record->kind == ODB_IMAGE_KERNEL;
	struct pp_file_list *list = list_of(listing, image);
	if (!suits || list->made || !image->places.count)
		return true;

	list->made = true;
	listing->has_modules |= module;
	return op_vec_push(&listing->images, image);
}

static bool fill(struct listing *listing, const struct pp_search *search)
{
	if (listing->usual)
		return list_usual(listing, search->root) &&
		       list_usual(listing, "/");
	op_vec_for_each(root, &search->image_paths)
		if (!walk(listing, *root))
			return false;
	return true;
}

/* Without kept symbols, even names need a file. */
static bool make_lists(struct pp_image *const *images, size_t count,
		       const struct pp_search *search, bool usual,
		       bool only_nameless)
{
	struct listing listing = { .usual = usual };
	bool sound = true;

	for (size_t i = 0; sound && i < count; i++)
		if (!only_nameless || !images[i]->record->symbols)
			sound = enrol(&listing, images[i]);
	sound = sound && (!listing.images.count || fill(&listing, search));
	op_vec_release(&listing.images);
	op_strings_release(&listing.walked);
	return sound;
}

struct op_error *pp_kernel_places_list(struct pp_image *const *images,
				       size_t count,
				       const struct pp_search *search,
				       bool everywhere)
{
	if (make_lists(images, count, search, false, false) &&
	    make_lists(images, count, search, true, !everywhere))
		return NULL;
	return op_error_nomem();
}

static struct op_identity build_of(const char *path)
{
	struct op_identity id = { 0 };
	OP_AUTO(close) int fd = op_open_regular(AT_FDCWD, path);

	op_error_free(op_kernel_unpack(&fd, path));
	op_kernel_build_id(fd, &id);
	return id;
}

static bool has_build(const struct op_strings *list, const char *path)
{
	if (!list->count)
		return false;

	struct op_identity id = build_of(path);
	for (size_t i = 0; i < list->count; i++) {
		struct op_identity other = build_of(list->at[i]);

		if (strcmp(path, list->at[i]) == 0 ||
		    (id.build_id_size && op_identity_equal(&id, &other)))
			return true;
	}
	return false;
}

bool pp_kernel_places_builds(const struct pp_image *image,
			     struct op_strings *ret)
{
	/* A .debug file has no code, so it stands for a build only if alone. */
	for (int debug = 0; debug <= 1; debug++) {
		op_vec_for_each(path, &image->given_files.paths) {
			OP_AUTO(free) char *real = realpath(*path, NULL);

			if (real && op_has_suffix(*path, ".debug") == debug &&
			    !has_build(ret, real) && !op_strings_add(ret, real))
				return false;
		}
	}
	return true;
}
