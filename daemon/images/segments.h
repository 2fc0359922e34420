/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How a file is laid out in memory, for text that is no longer mapped from it.
 */
#ifndef DAEMON_IMAGES_SEGMENTS_H
#define DAEMON_IMAGES_SEGMENTS_H

#include <stdbool.h>
#include <stdint.h>

#include "libutil/vec.h"

struct opd_segment {
	uint64_t address, offset, size; /* at link time; in the file */
	bool executable;
};

/** By ascending address. Release it with op_vec_release(). */
typedef OP_VEC(struct opd_segment) opd_segments;

/** One page of a file's mapping: the nearest one to some anonymous code. */
struct opd_neighbour {
	uint64_t address, offset;
	bool executable;
};

/** Add the loaded segments of @fd, if it is an ELF file. */
void opd_segments_read(opd_segments *segments, int fd);

/**
 * The code segment that was loaded over @address, given that @neighbour is a
 * page of the same file. *@ret has its address in that process.
 */
bool opd_segments_find_text(const opd_segments *segments,
			    const struct opd_neighbour *neighbour,
			    uint64_t address, struct opd_segment *ret);

#endif
