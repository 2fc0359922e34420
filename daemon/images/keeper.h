/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Decides which images get a copy, and tells the session of them. A file is
 * open when its image is first met, but worth copying only once it is sampled,
 * so its descriptor is parked for a moment.
 */
#ifndef DAEMON_IMAGES_KEEPER_H
#define DAEMON_IMAGES_KEEPER_H

#include "daemon/images/copier.h"
#include "libdb/writer.h"
#include "libutil/vec.h"

struct opd_image;

/** The keeper's part of an image. All zero at first. */
struct opd_keeping {
	struct opd_copy *request;
	bool parked, answered;
	int fd; /* while it is parked */
};

/** All zero keeps nothing. It holds the images in its lists. */
struct opd_keeper {
	struct opd_copier *copier;
	uint64_t eager_until_ns;
	OP_VEC(struct opd_image *) parked;
	OP_VEC(struct opd_image *) asked; /* the session lacks their answers */
};

/** @fd, which stays the caller's, is the file of @image. */
void opd_keeper_offer(struct opd_keeper *keeper, struct opd_image *image,
		      int fd);

/** Have @image copied. False if it needs its file offered first. */
bool opd_keeper_want(struct opd_keeper *keeper, struct opd_image *image);

/**
 * Whether samples should be read without delay: a parked file may soon be
 * overwritten, and a new program's moved text can be checked only while it
 * runs.
 */
bool opd_keeper_is_eager(const struct opd_keeper *keeper);

/** Close the parked descriptors. */
void opd_keeper_settle(struct opd_keeper *keeper);

/** Before a commit's counts: give the images their finished copies. */
OP_MUST_CHECK struct op_error *opd_keeper_store(struct opd_keeper *keeper,
						struct odb_writer *writer);

/** After a commit. If it failed, the next is told of the copies again. */
void opd_keeper_committed(struct opd_keeper *keeper, bool succeeded);

/** Let go of the images. */
void opd_keeper_release(struct opd_keeper *keeper);

#endif
