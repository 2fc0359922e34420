/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Text that a process has moved onto anonymous or huge pages. The rest of its
 * file is still mapped beside it, which is not so once a library is unloaded.
 */
#ifndef DAEMON_MAPS_MOVED_H
#define DAEMON_MAPS_MOVED_H

#include "daemon/maps/proc.h"

/** What a process has around some anonymous code, as /proc says now. */
struct opd_surroundings {
	struct opd_region file; /* the mapping that it may be a part of */
	struct opd_neighbour neighbour; /* the nearest page of that */
	uint32_t pid;
	char *text; /* holds the path */
};

/** False unless @address is anonymous code with such a mapping beside it. */
bool opd_surroundings_read(struct opd_opener *opener, uint32_t pid,
			   uint64_t address, struct opd_surroundings *ret);

static inline void opd_surroundings_release(struct opd_surroundings *around)
{
	free(around->text);
}
OP_DEFINE_AUTO_VALUE(struct opd_surroundings, opd_surroundings_release)

/**
 * Whether the page at @address, in the segment @text, is seen to differ from
 * the file's, or has gone before it could be compared. False where the memory
 * or the file may not be read.
 */
bool opd_moved_text_differs(struct opd_opener *opener,
			    const struct opd_surroundings *around,
			    const struct opd_segment *text, uint64_t address);

#endif
