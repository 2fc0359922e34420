/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The images that the recorder has met. Each function that returns one gives
 * the caller a reference to end with opd_image_put(), and never fails: without
 * memory it gives the unknown image.
 */
#ifndef DAEMON_IMAGES_IMAGES_H
#define DAEMON_IMAGES_IMAGES_H

#include <errno.h>

#include "daemon/images/keeper.h"
#include "daemon/images/segments.h"
#include "libdb/records.h"
#include "libutil/vec.h"

/** With so many in use, a further file is the one image OPD_OTHER_IMAGES. */
#define OPD_IMAGES_MAX (1 << 16)
#define OPD_OTHER_IMAGES "(other images)"

/** As an errno: the file's time is too near that of its use to tell. */
#define OPD_TOO_RECENT ETXTBSY

struct opd_images;

struct opd_image {
	struct odb_image record; /* owns its strings */
	bool wanted; /* --image names it, or is not set */
	bool is_many; /* it is OPD_OTHER_IMAGES */
	uint64_t
		likeness; /* shared by the versions that a session has as one */
	opd_segments segments; /* of a file that could be read */
	struct opd_keeping keeping;
	struct opd_chapter *chapter; /* its unwind tables, or NULL */
	/* The rest is images.c's own. */
	struct opd_images *table;
	unsigned long references;
	size_t key_size;
	char key[];
};

/** @filter lists the paths of the wanted images, and outlives the table. */
struct opd_images *opd_images_new(const struct op_strings *filter);
void opd_images_free(struct opd_images *images);

/** Keep the unwind tables of the files met from now on. False without memory.
 */
bool opd_images_keep_tables(struct opd_images *images);

/** What decides on their copies. It keeps none until it has a copier. */
struct opd_keeper *opd_images_keeper(struct opd_images *images);

/** The budget of that copier; without one, it has no limit. */
struct opd_budget opd_images_budget(const struct opd_images *images);

/** The image with the kind, path, identity and process of @record. */
struct opd_image *opd_images_get(struct opd_images *images,
				 const struct odb_image *record);

/**
 * The image in the file @fd, which stays the caller's. @path is as the kernel
 * names it, with " (deleted)" or not. A negative @fd is the -errno of a file
 * that could not be opened: reports then give the reason, and name nothing.
 * The file is offered to the keeper.
 */
struct opd_image *opd_images_file(struct opd_images *images, const char *path,
				  int fd);

/** The vDSO of a process with 64-bit (@wide) or 32-bit addresses. */
struct opd_image *opd_images_vdso(struct opd_images *images, bool wide);

/** Copy those that were met before the keeper had its copier. */
void opd_images_keep_vdsos(struct opd_images *images);

/** The image OPD_OTHER_IMAGES, for code that no table has room for. */
struct opd_image *opd_images_others(struct opd_images *images);

/** Code that cannot be placed. This one is borrowed: it needs no put. */
struct opd_image *opd_images_unknown(struct opd_images *images);

/** See opd_keeper_want(). */
bool opd_image_want_copy(struct opd_image *image);

static inline struct opd_image *opd_image_hold(struct opd_image *image)
{
	image->references++;
	return image;
}

/** Whether @image has no references but the caller's @own. */
static inline bool opd_image_is_left_to(const struct opd_image *image,
					unsigned long own)
{
	return image->references <= own;
}

/** An offset into the unknown would be an address. */
static inline uint64_t opd_storable_offset(const struct opd_image *image,
					   uint64_t offset)
{
	return image->record.kind == ODB_IMAGE_UNKNOWN ? 0 : offset;
}

/** NULL is allowed. */
void opd_image_put(struct opd_image *image);
OP_DEFINE_AUTO(struct opd_image, opd_image_put)

#endif
