/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "daemon/images/images.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <xxhash.h>

#include "daemon/images/vdso.h"
#include "daemon/unwind/rulebook.h"
#include "libop/file_version.h"
#include "libutil/map.h"
#include "libutil/text.h"

#define DELETED " (deleted)"

struct opd_images {
	struct op_map by_key;
	struct op_strings wanted; /* empty: all */
	struct opd_image *unknown;
	struct opd_image *vdso[2]; /* by whether it is wide; NULL until met */
	struct opd_keeper keeper;
	struct opd_rulebook *rulebook; /* NULL unless stacks are taken */
};

/* What makes two images one; the path follows it. */
struct key {
	uint64_t kind, tgid, process_start_ms;
	struct op_identity identity;
	/* Files of one identity may differ, so each has its own copy made. */
	struct op_file_version version;
};

static void free_image(void *value)
{
	struct opd_image *image = value;

	op_vec_release(&image->segments);
	opd_chapter_free(image->chapter);
	opd_copy_end(image->keeping.request);
	free((char *)image->record.copy);
	free((char *)image->record.symbols);
	free((char *)image->record.problem);
	free((char *)image->record.sections);
	free(image);
}

static char *copy_text(const char *text)
{
	return text ? strdup(text) : NULL;
}

static struct opd_image *new_image(struct opd_images *images,
				   const struct odb_image *record, int fd)
{
	struct key key = { record->kind, record->tgid, record->process_start_ms,
			   .identity = record->identity };
	uint64_t likeness =
		XXH3_64bits_withSeed(record->path, strlen(record->path),
				     XXH3_64bits(&key, sizeof(key)));
	if (fd >= 0)
		op_file_version_of(fd, &record->identity, &key.version);

	size_t key_size = sizeof(key) + strlen(record->path) + 1;
	struct opd_image *image = malloc(sizeof(*image) + key_size);
	if (!image)
		return NULL;

	*image = (struct opd_image){
		.record = *record,
		.wanted = !images->wanted.count ||
			  op_strings_contain(&images->wanted, record->path),
		.likeness = likeness,
		.table = images,
		.key_size = key_size,
	};
	memcpy(image->key, &key, sizeof(key));
	image->record.path = memcpy(image->key + sizeof(key), record->path,
				    key_size - sizeof(key));
	image->record.copy = copy_text(record->copy);
	image->record.symbols = copy_text(record->symbols);
	image->record.problem = copy_text(record->problem);
	image->record.sections = copy_text(record->sections);
	return image;
}

static struct opd_image *find_or_add(struct opd_images *images,
				     const struct odb_image *record, int fd)
{
	struct opd_image *image = new_image(images, record, fd);
	if (!image)
		return NULL;

	struct opd_image *known =
		op_map_get(&images->by_key, image->key, image->key_size);
	bool fits = record->kind != ODB_IMAGE_FILE ||
		    images->by_key.count < OPD_IMAGES_MAX;
	if (!known && fits &&
	    op_map_put(&images->by_key, image->key, image->key_size, image))
		return image;
	free_image(image);
	return known;
}

/* The kernel names a file by its real path; people use links to it. */
static bool add_wanted(struct op_strings *wanted, const char *path)
{
	OP_AUTO(free) char *real = realpath(path, NULL);

	return op_strings_add(wanted, path) &&
	       (!real || op_strings_add(wanted, real));
}

struct opd_images *opd_images_new(const struct op_strings *filter)
{
	struct opd_images *images = calloc(1, sizeof(*images));
	if (!images)
		return NULL;

	bool ok = true;
	op_vec_for_each(path, filter)
		ok = ok && add_wanted(&images->wanted, *path);

	const struct odb_image unknown = { .kind = ODB_IMAGE_UNKNOWN,
					   .path = "(unknown)" };
	images->unknown = ok ? find_or_add(images, &unknown, -1) : NULL;
	if (!images->unknown) {
		opd_images_free(images);
		return NULL;
	}
	opd_image_hold(images->unknown);
	return images;
}

void opd_images_free(struct opd_images *images)
{
	if (!images)
		return;
	opd_keeper_release(&images->keeper);
	op_map_release(&images->by_key, free_image);
	opd_rulebook_free(images->rulebook);
	op_strings_release(&images->wanted);
	free(images);
}

bool opd_images_keep_tables(struct opd_images *images)
{
	if (!images->rulebook)
		images->rulebook = opd_rulebook_new(OPD_TABLES_BUDGET);
	return images->rulebook;
}

struct opd_keeper *opd_images_keeper(struct opd_images *images)
{
	return &images->keeper;
}

struct opd_budget opd_images_budget(const struct opd_images *images)
{
	return images->keeper.copier ?
		       opd_copier_budget(images->keeper.copier) :
		       (struct opd_budget){ 0 };
}

struct opd_image *opd_images_get(struct opd_images *images,
				 const struct odb_image *record)
{
	struct opd_image *image = find_or_add(images, record, -1);

	return opd_image_hold(image ? image : images->unknown);
}

struct opd_image *opd_images_others(struct opd_images *images)
{
	static const struct odb_image record = { .kind = ODB_IMAGE_UNKNOWN,
						 .path = OPD_OTHER_IMAGES };
	struct opd_image *image = opd_images_get(images, &record);

	image->is_many = image != images->unknown;
	return image;
}

/* A file may really have a name that ends so. */
static bool has_deleted_mark(const char *path, int fd)
{
	struct stat named, opened;

	return op_has_suffix(path, DELETED) &&
	       (stat(path, &named) < 0 || fstat(fd, &opened) < 0 ||
		named.st_ino != opened.st_ino);
}

static struct op_error *why_unopened(int error)
{
	if (error == ESTALE)
		return op_error_new(0, NULL, "it changed after it was sampled");
	if (error == OPD_TOO_RECENT)
		return op_error_new(
			0, NULL,
			"it was written just before these samples, and perhaps again after");
	return op_error_new(error, NULL, "cannot open it");
}

struct opd_image *opd_images_file(struct opd_images *images, const char *path,
				  int fd)
{
	size_t mark = has_deleted_mark(path, fd) ? strlen(DELETED) : 0;
	OP_AUTO(free) char *name = strndup(path, strlen(path) - mark);
	if (!name)
		return opd_image_hold(images->unknown);

	struct odb_image record = { .kind = ODB_IMAGE_FILE, .path = name };
	OP_AUTO(op_error_free)
	struct op_error *problem =
		fd < 0 ? why_unopened(-fd) :
			 op_identity_of_file(fd, &record.identity);
	record.problem = problem ? problem->cause : NULL;

	struct opd_image *image = find_or_add(images, &record, fd);
	if (!image)
		return opd_images_others(images);

	opd_image_hold(image);
	if (op_identity_known(&image->record.identity) &&
	    !image->segments.count)
		opd_segments_read(&image->segments, fd);
	opd_rulebook_offer(images->rulebook, image, fd);
	opd_keeper_offer(&images->keeper, image, fd);
	return image;
}

static struct opd_image *read_vdso(struct opd_images *images, bool wide)
{
	OP_AUTO(close) int fd = opd_vdso_open(wide);
	struct odb_image record = { .kind = ODB_IMAGE_VDSO,
				    .path = wide ? "[vdso]" : "[vdso32]" };

	if (fd < 0)
		record.problem = "the kernel did not give it to the recorder";
	else
		op_error_free(op_identity_of_file(fd, &record.identity));

	struct opd_image *image = opd_images_get(images, &record);
	opd_rulebook_offer(images->rulebook, image, fd);
	opd_keeper_offer(&images->keeper, image, fd);
	opd_image_want_copy(image);
	return image;
}

struct opd_image *opd_images_vdso(struct opd_images *images, bool wide)
{
	if (!images->vdso[wide])
		images->vdso[wide] = read_vdso(images, wide);
	return opd_image_hold(images->vdso[wide]);
}

void opd_images_keep_vdsos(struct opd_images *images)
{
	for (size_t wide = 0; wide < OP_COUNT(images->vdso); wide++) {
		if (!images->vdso[wide])
			continue;

		OP_AUTO(close) int fd = opd_vdso_open(wide);
		opd_keeper_offer(&images->keeper, images->vdso[wide], fd);
		opd_image_want_copy(images->vdso[wide]);
	}
}

bool opd_image_want_copy(struct opd_image *image)
{
	return opd_keeper_want(&image->table->keeper, image);
}

struct opd_image *opd_images_unknown(struct opd_images *images)
{
	return images->unknown;
}

void opd_image_put(struct opd_image *image)
{
	if (!image || --image->references)
		return;
	op_map_remove(&image->table->by_key, image->key, image->key_size);
	free_image(image);
}
