/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The places that an image's symbols come from. These run in a worker. */
#ifndef PP_SYMBOLS_SOURCES_H
#define PP_SYMBOLS_SOURCES_H

#include "pp/symbols/lines.h"

/** The work on one image. */
struct pp_reading {
	struct pp_image *image;
	const struct pp_search *search;
	const struct op_warnings *warnings;
	struct pp_cover cover;
	char *file; /* where the image was found, if it was */
	char *debug_file; /* likewise */
	uint64_t kernel_base; /* the address of offset 0 in a kernel's file */
	struct pp_lines lines; /* a source that finds DWARF says so here */
};

/**
 * A source begins the reading's cover and offers it symbols. What it offered
 * before an error is still used.
 */
typedef struct op_error *pp_source(struct pp_reading *reading);

/** The image's ELF file, and its debug file. */
pp_source pp_source_elf;

/** The symbols that the recorder kept, for the kernel and its modules. */
pp_source pp_source_kept;

/**
 * Kept symbols and their lines are found by offset. After that, this gives
 * places and symbols the addresses that the file has.
 */
void pp_kept_set_addresses(const struct pp_reading *reading);

/** The running kernel's symbols, for a classic session that relied on them. */
pp_source pp_source_kallsyms;

#endif
