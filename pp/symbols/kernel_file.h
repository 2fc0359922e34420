/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The ELF file of a recorded kernel or module. Their names come from the kept
 * symbols; only addresses, lines and instructions need the file.
 */
#ifndef PP_SYMBOLS_KERNEL_FILE_H
#define PP_SYMBOLS_KERNEL_FILE_H

#include "pp/symbols/locate.h"
#include "pp/symbols/object.h"

/** Whether @record is the kernel or a module, with offsets as we store them. */
bool pp_is_kernel_image(const struct odb_image *record);

/**
 * Find and open a file with the build id of @image. The caller closes *@ret.
 * The error names the option that would find one.
 */
OP_MUST_CHECK struct op_error *
pp_kernel_file_open(const struct pp_image *image,
		    const struct pp_search *search, bfd **ret);

/**
 * The section of @file that holds @offset of @record, or NULL. *@address is its
 * address in @file: for a module, from the start of that section.
 */
asection *pp_kernel_file_section(bfd *file, const struct odb_image *record,
				 uint64_t offset, uint64_t *address);

#endif
