/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "daemon/collect/module-files.h"

#include <errno.h>
#include <sys/ioctl.h>

#include "libutil/clock.h"
#include "module/oprofile_uapi.h"

#define SWEEP_PERIOD_NS (5 * OP_NS_PER_S)
#define IDLE_SWEEPS_MAX 6

struct entry {
	uint64_t cookie;
	struct opd_image *image;
	unsigned int idle_sweeps;
};

/* The rings may still hold samples with a cookie that has been retired. */
struct slot {
	struct entry current, retired;
};

struct opd_module_files {
	struct opd_images *images;
	uint64_t swept_ns;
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

static void drop(struct entry *entry)
{
	opd_image_put(entry->image);
	*entry = (struct entry){ 0 };
}

static void retire(struct slot *slot)
{
	if (!slot->current.cookie)
		return;
	drop(&slot->retired);
	slot->retired = slot->current;
	slot->retired.idle_sweeps = 0;
	slot->current = (struct entry){ 0 };
}

static void learn(struct opd_module_files *files,
		  const struct oprofile_file *file)
{
	struct slot *slot = &files->slots[file->cookie % files->slot_count];
	OP_AUTO(close) int fd = file->fd < 0 ? -(int)file->error : file->fd;

	retire(slot);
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

void opd_module_files_sweep(struct opd_module_files *files, int device,
			    uint64_t time_ns)
{
	if (time_ns < files->swept_ns + SWEEP_PERIOD_NS)
		return;
	files->swept_ns = op_monotonic_ns();

	const struct opd_budget budget = opd_images_budget(files->images);
	bool tight = opd_budget_is_tight(&budget);
	for (uint32_t i = 0; i < files->slot_count; i++) {
		struct slot *slot = &files->slots[i];

		if (slot->retired.cookie && slot->retired.idle_sweeps++)
			drop(&slot->retired);
		/* An older module cannot forget, so its files stay. */
		if (slot->current.cookie &&
		    ++slot->current.idle_sweeps > IDLE_SWEEPS_MAX && tight &&
		    ioctl(device, OPROFILE_IOC_FORGET, &slot->current.cookie) ==
			    0)
			retire(slot);
	}
}

struct opd_image *opd_module_files_find(struct opd_module_files *files,
					uint64_t cookie)
{
	struct slot *slot = &files->slots[cookie % files->slot_count];

	if (cookie && slot->current.cookie == cookie) {
		slot->current.idle_sweeps = 0;
		return slot->current.image;
	}
	if (cookie && slot->retired.cookie == cookie)
		return slot->retired.image;
	return opd_images_unknown(files->images);
}
