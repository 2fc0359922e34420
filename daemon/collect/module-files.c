/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "daemon/collect/module-files.h"

#include <errno.h>
#include <sys/ioctl.h>

#include "module/oprofile_uapi.h"

struct entry {
	uint64_t cookie;
	struct opd_image *image;
};

/* The rings may still hold samples with a cookie that has been retired. */
struct slot {
	struct entry current, retired;
};

struct opd_module_files {
	struct opd_images *images;
	uint32_t slot_count;
	struct slot slots[];
};

struct opd_module_files *opd_module_files_new(struct opd_images *images,
					      uint32_t slots)
{
	struct opd_module_files *files =
		calloc(1, sizeof(*files) + slots * sizeof(struct slot));

	if (files) {
		files->images = images;
		files->slot_count = slots;
	}
	return files;
}

void opd_module_files_free(struct opd_module_files *files)
{
	if (!files)
		return;
	for (uint32_t i = 0; i < files->slot_count; i++) {
		opd_image_put(files->slots[i].current.image);
		opd_image_put(files->slots[i].retired.image);
	}
	free(files);
}

static void learn(struct opd_module_files *files,
		  const struct oprofile_file *file)
{
	struct slot *slot = &files->slots[file->cookie % files->slot_count];
	OP_AUTO(close) int fd = file->fd < 0 ? -(int)file->error : file->fd;

	opd_image_put(slot->retired.image);
	slot->retired = slot->current;
	slot->current.cookie = file->cookie;
	slot->current.image = opd_images_file(files->images, file->path, fd);
	/* A cookie is handed over once, so later would be too late. */
	opd_image_want_copy(slot->current.image);
}

struct op_error *opd_module_files_fetch(struct opd_module_files *files,
					int device)
{
	struct oprofile_file file;

	/* No more were waiting; a flood of later ones must not keep us here. */
	for (uint32_t i = 0; i < files->slot_count; i++) {
		if (ioctl(device, OPROFILE_IOC_NEXT_FILE, &file) == 0)
			learn(files, &file);
		else if (errno == EAGAIN)
			break;
		else
			return op_error_new(
				errno, NULL,
				"cannot get a sampled file from the module");
	}
	return NULL;
}

struct opd_image *opd_module_files_find(const struct opd_module_files *files,
					uint64_t cookie)
{
	const struct slot *slot = &files->slots[cookie % files->slot_count];

	if (cookie && slot->current.cookie == cookie)
		return slot->current.image;
	if (cookie && slot->retired.cookie == cookie)
		return slot->retired.image;
	return opd_images_unknown(files->images);
}
