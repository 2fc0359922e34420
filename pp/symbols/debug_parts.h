/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Finds the further files that an image's DWARF refers to: the one that dwz
 * shares among images, and those of split DWARF. libdw's own search checks no
 * dwz file, and knows nothing of archives.
 */
#ifndef PP_SYMBOLS_DEBUG_PARTS_H
#define PP_SYMBOLS_DEBUG_PARTS_H

#include "pp/symbols/debug_elf.h"
#include "pp/symbols/sources.h"

/** The search for one part. */
struct pp_part_hunt {
	struct pp_reading *reading;
	struct pp_debug_elf *found;
	/** Whether @found is the part that is sought. */
	bool (*matches)(struct pp_part_hunt *hunt);
	const char *kept_name; /* see struct pp_part */
	struct op_error *refusal; /* of the first file that was passed over */
};

/**
 * Try the file @candidate, which this frees and may be NULL. One that matches
 * is noted among the parts of the image.
 */
bool pp_part_try(struct pp_part_hunt *hunt, char *candidate);

/** Try where oparchive puts it. */
bool pp_part_try_kept(struct pp_part_hunt *hunt);

/** Try @name, taken from the directory of @file if it is relative. */
bool pp_part_try_beside(struct pp_part_hunt *hunt, const char *file,
			const char *name);

/** Try the absolute @path below --root, and then as it is. */
bool pp_part_try_rooted(struct pp_part_hunt *hunt, const char *path);

/** All zero to begin with. */
struct pp_dwz {
	struct pp_debug_elf file, stand_in;
};

/**
 * Give @dwarf its dwz file, if it names one. If that fails, @dwarf can still be
 * used for what it holds. The caller releases @dwz after @dwarf.
 */
OP_MUST_CHECK struct op_error *
pp_dwz_attach(struct pp_dwz *dwz, struct pp_reading *reading, Dwarf *dwarf);

void pp_dwz_release(struct pp_dwz *dwz);

#endif
