/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The samples of an annotation, by source file and line. */
#ifndef PP_ANNOTATE_SOURCE_FILES_H
#define PP_ANNOTATE_SOURCE_FILES_H

#include "pp/annotate/annotate.h"

/** The samples that one symbol has on one line. */
struct pp_source_share {
	uint32_t line; /* 0 where the compiler gave none */
	const struct pp_row *symbol;
	const struct pp_place *first; /* the one with the lowest address */
	struct pp_cells cells;
};

struct pp_source_shares {
	struct pp_source_share *at;
	size_t count, room;
};

struct pp_source_file {
	const char *name; /* as its hottest symbol's image has it */
	char *plain_name; /* the same in every image and directory */
	const struct pp_image *image; /* that image */
	struct pp_cells cells;
	struct pp_source_shares shares; /* by line */
	OP_VEC(const struct pp_row *) symbols; /* that begin here, by line */
};

/** All zero is empty. */
struct pp_source_files {
	/* Those that pass the file filters and the threshold, hottest first. */
	OP_VEC(struct pp_source_file *) shown;
	struct pp_source_shares lineless; /* the samples that have no file */
	struct op_map all; /* by plain name; it owns the files */
	struct op_map by_spelling; /* by the address of a location's name */
};

/** Fill the empty @files; release it whatever the result. */
OP_MUST_CHECK struct op_error *
pp_source_files_build(struct pp_source_files *files,
		      const struct pp_annotation *annotation);

void pp_source_files_release(struct pp_source_files *files);
OP_DEFINE_AUTO_VALUE(struct pp_source_files, pp_source_files_release)

#endif
