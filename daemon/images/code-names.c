/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "daemon/images/code-names.h"

#include <string.h>
#include <xxhash.h>

#include "daemon/images/symbol-list.h"
#include "libutil/map.h"

/* The low bits of an offset are the distance from the function's start. */
#define SIZE_BITS 22

struct opd_code_names {
	struct opd_images *images;
	struct op_dir *dir;
	struct op_map by_path; /* holds the images */
	struct op_map hashes; /* the whole hash, by offset */
	struct opd_image *others; /* held, once @hashes is full */
	struct opd_symbol_list unsaved;
};

struct opd_code_names *opd_code_names_new(struct opd_images *images,
					  struct op_dir *dir)
{
	struct opd_code_names *names = malloc(sizeof(*names));

	if (names)
		*names =
			(struct opd_code_names){ .images = images, .dir = dir };
	return names;
}

static void put_image(void *image)
{
	opd_image_put(image);
}

void opd_code_names_free(struct opd_code_names *names)
{
	if (!names)
		return;
	op_map_release(&names->by_path, put_image);
	op_map_release(&names->hashes, free);
	opd_image_put(names->others);
	opd_symbol_list_release(&names->unsaved);
	free(names);
}

static struct opd_image *image_of(struct opd_code_names *names,
				  const char *path)
{
	const struct odb_image record = { .kind = ODB_IMAGE_KERNEL_CODE,
					  .path = path,
					  .symbols = OPD_CODE_NAMES_FILE };
	struct opd_image *image =
		op_map_get(&names->by_path, path, strlen(path));
	if (image)
		return image;

	image = opd_images_get(names->images, &record);
	if (op_map_put(&names->by_path, path, strlen(path), image))
		return image;
	opd_image_put(image);
	return NULL;
}

struct opd_image *opd_code_names_place(struct opd_code_names *names,
				       const char *path, const char *name,
				       uint64_t size, uint64_t *offset)
{
	uint64_t hash = XXH3_64bits_withSeed(name, strlen(name), size) | 1;

	*offset = hash >> (SIZE_BITS + 1) << SIZE_BITS;
	if (names->hashes.count >= OPD_CODE_NAMES_MAX &&
	    !op_map_get(&names->hashes, offset, sizeof(*offset))) {
		names->others = names->others ?:
						opd_images_others(names->images);
		return names->others;
	}

	uint64_t *known = op_map_ensure(&names->hashes, offset, sizeof(*offset),
					sizeof(hash));
	if (!known || size >> SIZE_BITS)
		return NULL;
	if (!*known) {
		const struct odb_symbol symbol = { *offset, size, 't', name };
		OP_AUTO(op_error_free)
		struct op_error *err =
			opd_symbol_list_add(&names->unsaved, &symbol);

		*known = err ? 0 : hash;
	}
	return *known == hash ? image_of(names, path) : NULL;
}

struct op_error *opd_code_names_save(struct opd_code_names *names)
{
	if (!names->unsaved.count)
		return NULL;

	OP_AUTO(opd_symbol_list_release) struct opd_symbol_list all = { 0 };
	opd_symbol_list_load(&all, names->dir, OPD_CODE_NAMES_FILE);
	op_vec_for_each(symbol, &names->unsaved)
		OP_TRY(opd_symbol_list_add(&all, symbol));
	OP_TRY(opd_symbol_list_save(&all, names->dir, OPD_CODE_NAMES_FILE));
	opd_symbol_list_release(&names->unsaved);
	return NULL;
}
