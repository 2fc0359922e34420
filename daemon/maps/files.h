/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Finds the image in a mapped file. Each version of an inode is identified
 * once, and only the keeper holds on to a descriptor.
 */
#ifndef DAEMON_MAPS_FILES_H
#define DAEMON_MAPS_FILES_H

#include "daemon/maps/proc.h"
#include "libutil/map.h"

/** An inode under one of its names. */
struct opd_file;

/** Set the first two, and zero the rest. */
struct opd_files {
	struct opd_images *images;
	struct opd_opener *opener;
	struct op_map by_inode;
	uint64_t opened; /* how often a file had to be looked for */
};

/** Who had a file mapped, where and when. */
struct opd_file_use {
	uint64_t start, end;
	uint64_t time_ns; /* CLOCK_MONOTONIC */
	uint32_t pid; /* any thread of the process */
	uint32_t parent; /* may still have what a dead child had; or 0 */
};

/** A reference to the file of @region, which is not opened; or NULL. */
struct opd_file *opd_files_get(struct opd_files *files,
			       const struct opd_region *region);

/** Both allow NULL. */
void opd_file_hold(struct opd_file *file);
void opd_file_put(struct opd_file *file);

/**
 * A reference to the image that @file held at the time of @use. If that cannot
 * be told for certain, it is an image that names nothing and has the reason.
 * NULL if the file is only a kind of anonymous memory. *@again_ns is the time
 * from which a use may have a better answer, or 0.
 */
struct opd_image *opd_files_image(struct opd_files *files,
				  struct opd_file *file,
				  const struct opd_file_use *use,
				  uint64_t *again_ns);

/** Have @image, which @file held, copied: opening it again, if need be. */
void opd_files_keep(struct opd_files *files, struct opd_file *file,
		    const struct opd_file_use *use, struct opd_image *image);

/** Forget the files that nothing has referred to lately. */
void opd_files_sweep(struct opd_files *files, uint64_t now_ns);
void opd_files_release(struct opd_files *files);

#endif
