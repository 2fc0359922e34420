/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "daemon/images/keeper.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#include "daemon/images/images.h"
#include "libutil/clock.h"

#define PARKED_MAX 128
#define EAGER_NS (2 * OP_NS_PER_S)

static bool needs_copy(const struct opd_keeper *keeper,
		       const struct opd_image *image)
{
	return keeper->copier && !image->keeping.request &&
	       op_identity_known(&image->record.identity);
}

static void ask(struct opd_keeper *keeper, struct opd_image *image)
{
	const struct odb_image *record = &image->record;

	if (!op_vec_push(&keeper->asked, image))
		return;
	opd_image_hold(image);
	image->keeping.parked = false;
	image->keeping.request = opd_copier_ask(
		keeper->copier, image->keeping.fd, record->path,
		&record->identity,
		record->kind == ODB_IMAGE_VDSO ? OPD_FOR_ALL : OPD_FOR_READERS);
}

bool opd_keeper_want(struct opd_keeper *keeper, struct opd_image *image)
{
	if (!needs_copy(keeper, image))
		return true;
	if (!image->keeping.parked)
		return false;
	ask(keeper, image);
	return true;
}

/* A deleted file may be out of reach by the time that it is sampled. */
static void unpark(struct opd_keeper *keeper, struct opd_image *image)
{
	struct opd_keeping *keeping = &image->keeping;
	struct stat st;

	if (keeping->parked && fstat(keeping->fd, &st) == 0 && !st.st_nlink)
		ask(keeper, image);
	if (keeping->parked)
		close(keeping->fd);
	keeping->parked = false;
	opd_image_put(image);
}

bool opd_keeper_is_eager(const struct opd_keeper *keeper)
{
	op_vec_for_each(image, &keeper->parked)
		if ((*image)->keeping.parked)
			return true;
	return op_monotonic_ns() < keeper->eager_until_ns;
}

void opd_keeper_settle(struct opd_keeper *keeper)
{
	op_vec_for_each(image, &keeper->parked)
		unpark(keeper, *image);
	keeper->parked.count = 0;
}

void opd_keeper_offer(struct opd_keeper *keeper, struct opd_image *image,
		      int fd)
{
	if (!needs_copy(keeper, image) || image->keeping.parked)
		return;
	if (keeper->parked.count == PARKED_MAX) {
		struct opd_image **all = keeper->parked.at;

		unpark(keeper, all[0]);
		for (size_t i = 1; i < PARKED_MAX; i++)
			all[i - 1] = all[i];
		keeper->parked.count--;
	}
	if (!op_vec_push(&keeper->parked, image))
		return;
	opd_image_hold(image);
	keeper->eager_until_ns = op_monotonic_ns() + EAGER_NS;
	image->keeping.fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
	image->keeping.parked = image->keeping.fd >= 0;
}

struct op_error *opd_keeper_store(struct opd_keeper *keeper,
				  struct odb_writer *writer)
{
	op_vec_for_each(at, &keeper->asked) {
		struct odb_image *record = &(*at)->record;
		struct opd_keeping *keeping = &(*at)->keeping;
		const char *name = NULL;

		keeping->answered = !keeping->request ||
				    opd_copy_poll(keeping->request, &name);
		if (name && !record->copy)
			record->copy = strdup(name);
		/* Its samples were stored before the copy was ready. */
		if (name && record->id)
			OP_TRY(odb_put_image(writer, record));
	}
	return NULL;
}

void opd_keeper_committed(struct opd_keeper *keeper, bool succeeded)
{
	size_t left = 0;

	op_vec_for_each(image, &keeper->asked) {
		if ((*image)->keeping.answered &&
		    (succeeded || !(*image)->record.copy))
			opd_image_put(*image);
		else
			keeper->asked.at[left++] = *image;
	}
	keeper->asked.count = left;
}

void opd_keeper_release(struct opd_keeper *keeper)
{
	opd_keeper_settle(keeper);
	op_vec_for_each(image, &keeper->asked)
		opd_image_put(*image);
	op_vec_release(&keeper->parked);
	op_vec_release(&keeper->asked);
}
