/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The executable mappings of one process. A child shares its parent's until
 * either of them changes it. NULL is the empty space.
 */
#ifndef DAEMON_MAPS_SPACE_H
#define DAEMON_MAPS_SPACE_H

#include "daemon/maps/files.h"

/** It holds a reference to @image and @file. Anonymous memory has neither. */
struct opd_mapping {
	uint64_t start, end;
	uint64_t offset; /* of @start, in the image */
	struct opd_image *image; /* NULL until the file is opened */
	struct opd_file *file; /* NULL once a sample has asked for its copy */
	uint64_t again_ns; /* if set, @image holds only for samples before it */
	bool may_be_text; /* anonymous, and yet to be compared with a file */
};

struct opd_space {
	unsigned long references;
	OP_VEC(struct opd_mapping) mappings; /* in order, with no overlap */
	size_t last_found;
};

/** A copy of @mapping with references of its own. */
struct opd_mapping opd_mapping_copy(const struct opd_mapping *mapping);

/** End the references of @mapping, and zero it. */
void opd_mapping_release(struct opd_mapping *mapping);
OP_DEFINE_AUTO_VALUE(struct opd_mapping, opd_mapping_release)

/** Another reference to @space. */
struct opd_space *opd_space_share(struct opd_space *space);

/** End the reference in *@space, and leave it empty. */
void opd_space_clear(struct opd_space **space);

/**
 * Put a copy of @mapping in the place of whatever it overlaps. Without memory
 * *@space is left empty, since it would be wrong.
 */
void opd_space_insert(struct opd_space **space,
		      const struct opd_mapping *mapping);

/** The mapping that holds @address, until the space changes; or NULL. */
struct opd_mapping *opd_space_find(struct opd_space *space, uint64_t address);

#endif
